/* musl's pthread_create and pthread_exit, with stacks from the cache. The macros use its local
 * variables. */
#define _GNU_SOURCE
#include "stack_cache.h"

#include "malloc/allocator.h"
#include "start.h"

#pragma weak __flush_thread_cache

/* These are called by name, since making a key for them could deadlock with fork. */
void __run_thread_destructors(void)
{
    __destroy_thread_locals();
    __pthread_tsd_run_dtors();
    __destroy_thread_locals();
    if (__flush_thread_cache)
        __flush_thread_cache();
}

[[noreturn]] static void exit_detached(pthread_t self)
{
    if (!__cache_stack(self))
        __unmapself(self->map_base, self->map_size);
    for (;;)
        __syscall(SYS_exit, 0);
}

#define __mmap(address, size, ...) __allocate_stack(size, guard, libc.tls_size + __pthread_tsd_size)
#define __pthread_tsd_run_dtors() __run_thread_destructors()
#define __mprotect(...) 0
#define __unmapself(...) exit_detached(self)
#pragma clang diagnostic ignored "-Wall"
#include <../thread/pthread_create.c>
