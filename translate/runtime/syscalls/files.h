/* Shared by the system calls that take a descriptor. */
#pragma once

#include "translate/runtime/memory/scratch.h"

/* The buffer size for to_native_iovecs. The kernel rejects a count above UIO_MAXIOV unread. */
INLINE size_t get_native_iovecs_size(word count)
{
    return IS_64_BIT && count <= UIO_MAXIOV ? count * sizeof(struct iovec) : 0;
}

struct iovec *to_native_iovecs(void *scratch, word address, word count);

/* Returns -`error` for an unsupported request, or -EBADF, which the kernel reports first. */
INLINE int32_t reject_request(word fd, int32_t error)
{
    return KERNEL(__NR_fcntl, fd, F_GETFD) < 0 ? -PORTABLE_EBADF : -error;
}
