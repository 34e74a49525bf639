/* The checks of _FORTIFY_SOURCE; see bits/fortify.h. */
#include_next <sys/select.h>

#if defined _FORTIFY_SOURCE && _FORTIFY_SOURCE + 0 > 0 && !defined __FORTIFY_SYS_SELECT_H
#define __FORTIFY_SYS_SELECT_H
#include <bits/fortify.h>

/* clang-format off */
__fortify_inline unsigned long __fortify_get_fd_word(unsigned long __fd)
{
    if (__fd >= FD_SETSIZE)
        __chk_fail();
    return __fd / (8 * sizeof(long));
}
#undef FD_SET
#undef FD_CLR
#undef FD_ISSET
#define __fortify_fd_word(fd, set) (set)->fds_bits[__fortify_get_fd_word((unsigned long)(fd))]
#define __fortify_fd_bit(fd) (1UL << (unsigned long)(fd) % (8 * sizeof(long)))
#define FD_SET(fd, set) (__fortify_fd_word(fd, set) |= __fortify_fd_bit(fd))
#define FD_CLR(fd, set) (__fortify_fd_word(fd, set) &= ~__fortify_fd_bit(fd))
#define FD_ISSET(fd, set) (!!(__fortify_fd_word(fd, set) & __fortify_fd_bit(fd)))
/* clang-format on */

#endif
