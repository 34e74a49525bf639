/* The C allocation functions. They are weak, so that a program can bring its own allocator. */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "allocator.h"

static void *allocate(size_t size)
{
    return __libc_malloc(size);
}

weak_alias(allocate, malloc);

weak void *realloc(void *block, size_t size)
{
    return __libc_realloc(block, size);
}

weak void free(void *block)
{
    __libc_free(block);
}

/* A program that defines only malloc, realloc and free still gets a matching calloc. */
weak void *calloc(size_t count, size_t size)
{
    size_t total;
    if (malloc == allocate || __builtin_mul_overflow(count, size, &total))
        return __libc_calloc(count, size);
    void *block = malloc(total);
    return block ? memset(block, 0, total) : NULL;
}

weak void *aligned_alloc(size_t alignment, size_t size)
{
    if (alignment & (alignment - 1)) {
        errno = EINVAL;
        return NULL;
    }
    if (alignment <= BLOCK_ALIGNMENT)
        return malloc(size < alignment ? alignment : size);
    /* The program's own free could not take a block of ours. */
    void *block = malloc == allocate ? __libc_aligned_alloc(alignment, size) : NULL;
    if (!block)
        errno = ENOMEM;
    return block;
}

weak size_t malloc_usable_size(void *block)
{
    return __libc_usable_size(block);
}
