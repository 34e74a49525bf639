#include "support/base/memory.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/base/diagnostic.h"

/* It skips the destructors of libraries that other threads may be using. */
void exit_out_of_memory(void)
{
    static atomic_flag is_exiting;
    while (atomic_flag_test_and_set(&is_exiting))
        pause();
    report_error("out of memory");
    quick_exit(EXIT_BAD_INPUT);
}

static void *require_allocation(void *block)
{
    if (!block)
        exit_out_of_memory();
    return block;
}

void *allocate(size_t count, size_t size)
{
    return require_allocation(calloc(count ? count : 1, size));
}

void *reallocate(void *block, size_t size)
{
    return require_allocation(realloc(block, size ? size : 1));
}

char *format_string(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string;
    int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return require_allocation(length < 0 ? nullptr : string);
}
