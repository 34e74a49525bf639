/* The checks of _FORTIFY_SOURCE; see bits/fortify.h. */
#include_next <wchar.h>

#if defined _FORTIFY_SOURCE && _FORTIFY_SOURCE + 0 > 0 && !defined __FORTIFY_WCHAR_H
#define __FORTIFY_WCHAR_H
#include <bits/fortify.h>

/* clang-format off */
__fortify_function(wchar_t *, wmemcpy, (wchar_t *__fortify_buffer __p, const wchar_t *__source,
        size_t __n),
    (__p, __source, __n), __n, sizeof(wchar_t), buffer)
__fortify_function(wchar_t *, wmemmove, (wchar_t *__fortify_buffer __p, const wchar_t *__source,
        size_t __n),
    (__p, __source, __n), __n, sizeof(wchar_t), buffer)
__fortify_function(wchar_t *, wmemset, (wchar_t *__fortify_buffer __p, wchar_t __value, size_t __n),
    (__p, __value, __n), __n, sizeof(wchar_t), buffer)
__fortify_function(wchar_t *, wcscpy, (wchar_t *__fortify_string __p, const wchar_t *__source),
    (__p, __source), wcslen(__source) + 1, sizeof(wchar_t), string)
__fortify_function(wchar_t *, wcsncpy, (wchar_t *__fortify_string __p, const wchar_t *__source,
        size_t __n),
    (__p, __source, __n), __n, sizeof(wchar_t), string)
__fortify_function(wchar_t *, wcscat, (wchar_t *__fortify_string __p, const wchar_t *__source),
    (__p, __source), wcslen(__p) + wcslen(__source) + 1, sizeof(wchar_t), string)
__fortify_inline wchar_t *wcsncat(wchar_t *__fortify_string __p, const wchar_t *__source, size_t __n)
{
    size_t __length = 0;
    while (__length < __n && __source[__length])
        __length++;
    __fortify_require(wcslen(__p) + __length + 1, sizeof(wchar_t), __fortify_string_size(__p));
    return (&wcsncat)(__p, __source, __n);
}
__fortify_function(wchar_t *, fgetws, (wchar_t *__fortify_string __p, int __n, FILE *__file),
    (__p, __n, __file), __n < 0 ? 0 : __n, sizeof(wchar_t), string)
__fortify_function(size_t, mbsrtowcs, (wchar_t *__fortify_string __p, const char **__source, size_t
        __n, mbstate_t *__state),
    (__p, __source, __n, __state), __n, sizeof(wchar_t), string)
__fortify_function(size_t, wcsrtombs, (char *__fortify_string __p, const wchar_t **__source, size_t
        __n, mbstate_t *__state),
    (__p, __source, __n, __state), __n, 1, string)
__fortify_function(int, vswprintf, (wchar_t *__fortify_string __p, size_t __n, const wchar_t
        *__format, __builtin_va_list __list),
    (__p, __n, __format, __list), __n, sizeof(wchar_t), string)
__fortify_variadic int swprintf(wchar_t *__fortify_string __p, size_t __n, const wchar_t *__format,
    ...)
{
    int __length;
    __builtin_va_list __list;
    __builtin_va_start(__list, __format);
    __length = vswprintf(__p, __n, __format, __list);
    __builtin_va_end(__list);
    return __length;
}
#ifdef __FORTIFY_POSIX
__fortify_function(wchar_t *, wcpcpy, (wchar_t *__fortify_string __p, const wchar_t *__source),
    (__p, __source), wcslen(__source) + 1, sizeof(wchar_t), string)
__fortify_function(wchar_t *, wcpncpy, (wchar_t *__fortify_string __p, const wchar_t *__source,
        size_t __n),
    (__p, __source, __n), __n, sizeof(wchar_t), string)
#endif
/* clang-format on */

#endif
