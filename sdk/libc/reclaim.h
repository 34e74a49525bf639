/* libc keeps some unused memory mapped for speed. It unmaps that before a request for memory
 * fails. */
#pragma once

#include <features.h>

/* Each returns nonzero if it has unmapped anything. The first is set when the heap first grows, so
 * that it keeps the allocator out of a program that never allocates. */
extern hidden int (*_Atomic __reclaim_heap)(void);
weak hidden int __reclaim_stacks(void);

static inline int reclaim_memory(void)
{
    int (*reclaim_heap)(void) = __reclaim_heap;
    return (reclaim_heap ? reclaim_heap() : 0) | (__reclaim_stacks ? __reclaim_stacks() : 0);
}
