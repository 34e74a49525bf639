/* The checked forms of sprintf and its relatives. `flag` selects further checks in glibc. */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "fortify.h"

weak int __vsnprintf_chk(char *destination, size_t size, int flag, size_t capacity,
                         const char *format, va_list arguments)
{
    require_capacity(size, capacity);
    return vsnprintf(destination, size, format, arguments);
}

weak int __vsprintf_chk(char *destination, int flag, size_t capacity, const char *format,
                        va_list arguments)
{
    int length = vsnprintf(destination, capacity < INT_MAX ? capacity : INT_MAX, format, arguments);
    if (length >= 0)
        require_capacity((size_t)length + 1, capacity);
    return length;
}

weak int __snprintf_chk(char *destination, size_t size, int flag, size_t capacity,
                        const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = __vsnprintf_chk(destination, size, flag, capacity, format, arguments);
    va_end(arguments);
    return length;
}

weak int __sprintf_chk(char *destination, int flag, size_t capacity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = __vsprintf_chk(destination, flag, capacity, format, arguments);
    va_end(arguments);
    return length;
}
