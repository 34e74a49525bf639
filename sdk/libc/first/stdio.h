/* The checks of _FORTIFY_SOURCE; see bits/fortify.h. */
#include_next <stdio.h>

#if defined _FORTIFY_SOURCE && _FORTIFY_SOURCE + 0 > 0 && !defined __FORTIFY_STDIO_H
#define __FORTIFY_STDIO_H
#include <bits/fortify.h>

/* clang-format off */
__fortify_inline __attribute__((__format__(__printf__, 2, 0)))
int vsprintf(char *__fortify_string __p, const char *__format, __builtin_va_list __list)
{
    return __builtin___vsprintf_chk(__p, 0, __fortify_string_size(__p), __format, __list);
}
__fortify_variadic __attribute__((__format__(__printf__, 2, 3)))
int sprintf(char *__fortify_string __p, const char *__format, ...)
{
    int __length;
    __builtin_va_list __list;
    __builtin_va_start(__list, __format);
    __length = vsprintf(__p, __format, __list);
    __builtin_va_end(__list);
    return __length;
}
__fortify_inline __attribute__((__format__(__printf__, 3, 0)))
int vsnprintf(char *__fortify_string __p, size_t __n, const char *__format, __builtin_va_list
    __list)
{
    return __builtin___vsnprintf_chk(__p, __n, 0, __fortify_string_size(__p), __format, __list);
}
__fortify_variadic __attribute__((__format__(__printf__, 3, 4)))
int snprintf(char *__fortify_string __p, size_t __n, const char *__format, ...)
{
    int __length;
    __builtin_va_list __list;
    __builtin_va_start(__list, __format);
    __length = vsnprintf(__p, __n, __format, __list);
    __builtin_va_end(__list);
    return __length;
}
__fortify_function(char *, fgets, (char *__fortify_string __p, int __n, FILE *__file),
    (__p, __n, __file), __n < 0 ? 0 : __n, 1, string)
__fortify_function(size_t, fread, (void *__fortify_buffer __p, size_t __size, size_t __n, FILE
        *__file),
    (__p, __size, __n, __file), __n, __size, buffer)
__fortify_function(size_t, fwrite, (const void *__fortify_buffer __p, size_t __size, size_t __n,
        FILE *__file),
    (__p, __size, __n, __file), __n, __size, buffer)
#ifdef __FORTIFY_BSD
__fortify_function(size_t, fread_unlocked, (void *__fortify_buffer __p, size_t __size, size_t __n,
        FILE *__file),
    (__p, __size, __n, __file), __n, __size, buffer)
#endif
#ifdef _GNU_SOURCE
__fortify_function(char *, fgets_unlocked, (char *__fortify_string __p, int __n, FILE *__file),
    (__p, __n, __file), __n < 0 ? 0 : __n, 1, string)
#endif
/* clang-format on */

#endif
