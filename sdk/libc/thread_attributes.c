/* pthread_getattr_np. For the main thread it reports how far the stack may grow, as glibc does. */
#define _GNU_SOURCE
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "pthread_impl.h"

enum { LARGEST_MAIN_STACK = 1 << 30 };

/* The executable's name ends less than a page from the top, from which the limit is counted. */
static uintptr_t lowest_of_main_stack(void)
{
    const char *name = (const char *)__getauxval(AT_EXECFN);
    uintptr_t top = __builtin_align_up((uintptr_t)name + strlen(name), PAGE_SIZE) + PAGE_SIZE;
    struct rlimit limit = {0};
    __syscall(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    size_t size = limit.rlim_cur < LARGEST_MAIN_STACK ? limit.rlim_cur : LARGEST_MAIN_STACK;
    return size < top ? top - (size & -PAGE_SIZE) : 0;
}

int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    *attributes = (pthread_attr_t){0};
    attributes->_a_detach = thread->detach_state >= DT_DETACHED;
    attributes->_a_guardsize = thread->guard_size;
    attributes->_a_stackaddr = (uintptr_t)thread->stack;
    attributes->_a_stacksize = thread->stack_size;
    if (!thread->stack) {
        attributes->_a_stackaddr = __builtin_align_up((uintptr_t)libc.auxv, PAGE_SIZE);
        attributes->_a_stacksize = attributes->_a_stackaddr - lowest_of_main_stack();
    }
    return 0;
}
