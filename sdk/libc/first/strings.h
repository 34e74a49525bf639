/* The checks of _FORTIFY_SOURCE; see bits/fortify.h. */
#include_next <strings.h>

#if defined _FORTIFY_SOURCE && _FORTIFY_SOURCE + 0 > 0 && !defined __FORTIFY_STRINGS_H
#define __FORTIFY_STRINGS_H
#include <bits/fortify.h>

/* clang-format off */
#if defined __FORTIFY_BSD || defined _POSIX_SOURCE \
    || (defined _POSIX_C_SOURCE && _POSIX_C_SOURCE + 0 < 200809L) \
    || (defined _XOPEN_SOURCE && _XOPEN_SOURCE + 0 < 700)
__fortify_function(void, bcopy, (const void *__source, void *__fortify_buffer __p, size_t __n),
    (__source, __p, __n), __n, 1, buffer)
__fortify_function(void, bzero, (void *__fortify_buffer __p, size_t __n),
    (__p, __n), __n, 1, buffer)
#endif
/* clang-format on */

#endif
