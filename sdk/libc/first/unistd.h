/* The checks of _FORTIFY_SOURCE; see bits/fortify.h. */
#include_next <unistd.h>

#if defined _FORTIFY_SOURCE && _FORTIFY_SOURCE + 0 > 0 && !defined __FORTIFY_UNISTD_H
#define __FORTIFY_UNISTD_H
#include <bits/fortify.h>

/* clang-format off */
__fortify_function(ssize_t, read, (int __fd, void *__fortify_buffer __p, size_t __n),
    (__fd, __p, __n), __n, 1, buffer)
__fortify_function(ssize_t, pread, (int __fd, void *__fortify_buffer __p, size_t __n, off_t
        __offset),
    (__fd, __p, __n, __offset), __n, 1, buffer)
__fortify_function(ssize_t, write, (int __fd, const void *__fortify_buffer __p, size_t __n),
    (__fd, __p, __n), __n, 1, buffer)
__fortify_function(ssize_t, pwrite, (int __fd, const void *__fortify_buffer __p, size_t __n, off_t
        __offset),
    (__fd, __p, __n, __offset), __n, 1, buffer)
__fortify_function(ssize_t, readlink, (const char *__path, char *__fortify_string __p, size_t __n),
    (__path, __p, __n), __n, 1, string)
__fortify_function(ssize_t, readlinkat, (int __fd, const char *__path, char *__fortify_string __p,
        size_t __n),
    (__fd, __path, __p, __n), __n, 1, string)
__fortify_function(char *, getcwd, (char *__fortify_string __p, size_t __n),
    (__p, __n), __n, 1, string)
__fortify_function(size_t, confstr, (int __name, char *__fortify_string __p, size_t __n),
    (__name, __p, __n), __n, 1, string)
__fortify_function(int, getgroups, (int __n, gid_t *__fortify_buffer __p),
    (__n, __p), __n < 0 ? 0 : __n, sizeof(gid_t), buffer)
__fortify_function(int, ttyname_r, (int __fd, char *__fortify_string __p, size_t __n),
    (__fd, __p, __n), __n, 1, string)
__fortify_function(int, getlogin_r, (char *__fortify_string __p, size_t __n),
    (__p, __n), __n, 1, string)
__fortify_function(int, gethostname, (char *__fortify_string __p, size_t __n),
    (__p, __n), __n, 1, string)
#ifdef __FORTIFY_BSD
__fortify_function(int, getdomainname, (char *__fortify_string __p, size_t __n),
    (__p, __n), __n, 1, string)
#endif
/* clang-format on */

#endif
