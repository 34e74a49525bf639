/* The checks of _FORTIFY_SOURCE; see bits/fortify.h. */
#include_next <sys/socket.h>

#if defined _FORTIFY_SOURCE && _FORTIFY_SOURCE + 0 > 0 && !defined __FORTIFY_SYS_SOCKET_H
#define __FORTIFY_SYS_SOCKET_H
#include <bits/fortify.h>

/* clang-format off */
__fortify_function(ssize_t, recv, (int __fd, void *__fortify_buffer __p, size_t __n, int __flags),
    (__fd, __p, __n, __flags), __n, 1, buffer)
__fortify_function(ssize_t, recvfrom, (int __fd, void *__fortify_buffer __p, size_t __n, int
        __flags, struct sockaddr *__address, socklen_t *__length),
    (__fd, __p, __n, __flags, __address, __length), __n, 1, buffer)
__fortify_function(ssize_t, send, (int __fd, const void *__fortify_buffer __p, size_t __n, int
        __flags),
    (__fd, __p, __n, __flags), __n, 1, buffer)
__fortify_function(ssize_t, sendto, (int __fd, const void *__fortify_buffer __p, size_t __n, int
        __flags, const struct sockaddr *__address, socklen_t __length),
    (__fd, __p, __n, __flags, __address, __length), __n, 1, buffer)
/* clang-format on */

#endif
