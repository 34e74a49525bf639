/* The checks of _FORTIFY_SOURCE; see bits/fortify.h. */
#include_next <string.h>

#if defined _FORTIFY_SOURCE && _FORTIFY_SOURCE + 0 > 0 && !defined __FORTIFY_STRING_H
#define __FORTIFY_STRING_H
#include <bits/fortify.h>

/* clang-format off */
__fortify_inline void *memcpy(void *__fortify_buffer __p, const void *__source, size_t __n)
{
    return __builtin___memcpy_chk(__p, __source, __n, __fortify_buffer_size(__p));
}
__fortify_inline void *memmove(void *__fortify_buffer __p, const void *__source, size_t __n)
{
    return __builtin___memmove_chk(__p, __source, __n, __fortify_buffer_size(__p));
}
__fortify_inline void *memset(void *__fortify_buffer __p, int __value, size_t __n)
{
    return __builtin___memset_chk(__p, __value, __n, __fortify_buffer_size(__p));
}
__fortify_inline char *strcpy(char *__fortify_string __p, const char *__source)
{
    return __builtin___strcpy_chk(__p, __source, __fortify_string_size(__p));
}
__fortify_inline char *strcat(char *__fortify_string __p, const char *__source)
{
    return __builtin___strcat_chk(__p, __source, __fortify_string_size(__p));
}
__fortify_inline char *strncpy(char *__fortify_string __p, const char *__source, size_t __n)
{
    return __builtin___strncpy_chk(__p, __source, __n, __fortify_string_size(__p));
}
__fortify_inline char *strncat(char *__fortify_string __p, const char *__source, size_t __n)
{
    return __builtin___strncat_chk(__p, __source, __n, __fortify_string_size(__p));
}
#ifdef __FORTIFY_POSIX
__fortify_inline char *stpcpy(char *__fortify_string __p, const char *__source)
{
    return __builtin___stpcpy_chk(__p, __source, __fortify_string_size(__p));
}
__fortify_inline char *stpncpy(char *__fortify_string __p, const char *__source, size_t __n)
{
    return __builtin___stpncpy_chk(__p, __source, __n, __fortify_string_size(__p));
}
#endif
#ifdef __FORTIFY_XOPEN
__fortify_inline void *memccpy(void *__fortify_buffer __p, const void *__source, int __end, size_t
    __n)
{
    return __builtin___memccpy_chk(__p, __source, __end, __n, __fortify_buffer_size(__p));
}
#endif
#ifdef __FORTIFY_BSD
__fortify_function(size_t, strlcpy, (char *__fortify_string __p, const char *__source, size_t __n),
    (__p, __source, __n), __n, 1, string)
__fortify_function(size_t, strlcat, (char *__fortify_string __p, const char *__source, size_t __n),
    (__p, __source, __n), __n, 1, string)
__fortify_function(void, explicit_bzero, (void *__fortify_buffer __p, size_t __n),
    (__p, __n), __n, 1, buffer)
#endif
#ifdef _GNU_SOURCE
__fortify_inline void *mempcpy(void *__fortify_buffer __p, const void *__source, size_t __n)
{
    return __builtin___mempcpy_chk(__p, __source, __n, __fortify_buffer_size(__p));
}
#endif
/* clang-format on */

#endif
