/* musl's pthread_join, which here offers the stack of its thread t to the cache. */
#define _GNU_SOURCE
#include "stack_cache.h"

#define __munmap(address, size) (void)(__cache_stack(t) || __munmap(address, size))
#include <../thread/pthread_join.c>
