/* Threads' stacks. A few are cached for reuse, which saves a new thread three system calls and its
 * first page faults. */
#pragma once

#include "pthread_impl.h"

/* Returns `size` bytes, guard included, whose last `data_size` are zero; or MAP_FAILED. */
hidden void *__allocate_stack(size_t size, size_t guard_size, size_t data_size);
/* `thread` has exited, or holds the thread list's lock and is about to. Returns whether its stack
 * was cached. */
hidden bool __cache_stack(pthread_t thread);
