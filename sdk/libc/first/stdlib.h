/* The checks of _FORTIFY_SOURCE; see bits/fortify.h. */
#include_next <stdlib.h>

#if defined _FORTIFY_SOURCE && _FORTIFY_SOURCE + 0 > 0 && !defined __FORTIFY_STDLIB_H
#define __FORTIFY_STDLIB_H
#include <bits/fortify.h>

/* clang-format off */
__fortify_function(size_t, mbstowcs, (wchar_t *__fortify_string __p, const char *__source, size_t
        __n),
    (__p, __source, __n), __n, sizeof(wchar_t), string)
__fortify_function(size_t, wcstombs, (char *__fortify_string __p, const wchar_t *__source, size_t
        __n),
    (__p, __source, __n), __n, 1, string)
__fortify_function(int, wctomb, (char *__fortify_string __p, wchar_t __character),
    (__p, __character), MB_CUR_MAX, 1, string)
#ifdef __FORTIFY_XOPEN
__fortify_function(char *, realpath, (const char *__path, char *__fortify_string __p),
    (__path, __p), 4096 /* PATH_MAX */, 1, string)
#endif
#ifdef _GNU_SOURCE
__fortify_function(int, ptsname_r, (int __fd, char *__fortify_string __p, size_t __n),
    (__fd, __p, __n), __n, 1, string)
#endif
/* clang-format on */

#endif
