/* The part of the kernel's socket interface that its exported headers leave to libc. */
#pragma once

#include <linux/socket.h>
#include <linux/uio.h>

struct sockaddr {
    __kernel_sa_family_t sa_family;
    char sa_data[14];
};

struct msghdr {
    void *msg_name;
    int msg_namelen;
    struct iovec *msg_iov;
    __kernel_size_t msg_iovlen;
    void *msg_control;
    __kernel_size_t msg_controllen;
    unsigned msg_flags;
};

struct mmsghdr {
    struct msghdr msg_hdr;
    unsigned msg_len;
};

struct cmsghdr {
    __kernel_size_t cmsg_len;
    int cmsg_level;
    int cmsg_type;
};

enum { SCM_RIGHTS = 1, SOCK_TYPE_MASK = 0xf };
enum { MSG_CTRUNC = 8, MSG_DONTWAIT = 0x40, MSG_WAITFORONE = 0x10000 };
enum { SOL_PACKET = 263, SOL_NETLINK = 270, SOL_ALG = 279, SOL_TLS = 282 };

#ifdef __mips__
enum { SOCK_DGRAM = 1, SOCK_STREAM = 2 };
#else
enum { SOCK_STREAM = 1, SOCK_DGRAM = 2 };
#endif
