/* The checks of _FORTIFY_SOURCE; see bits/fortify.h. */
#include_next <poll.h>

#if defined _FORTIFY_SOURCE && _FORTIFY_SOURCE + 0 > 0 && !defined __FORTIFY_POLL_H
#define __FORTIFY_POLL_H
#include <bits/fortify.h>

/* clang-format off */
__fortify_function(int, poll, (struct pollfd *__fortify_buffer __p, nfds_t __n, int __timeout),
    (__p, __n, __timeout), __n, sizeof(struct pollfd), buffer)
#ifdef _GNU_SOURCE
__fortify_function(int, ppoll, (struct pollfd *__fortify_buffer __p, nfds_t __n, const struct
        timespec *__timeout, const sigset_t *__mask),
    (__p, __n, __timeout, __mask), __n, sizeof(struct pollfd), buffer)
#endif
/* clang-format on */

#endif
