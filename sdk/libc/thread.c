/* How threads and other clones start and end. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdarg.h>

#include "pthread_impl.h"
#include "start.h"

/* Programs that were written for glibc expect far more stack than musl gives. */
unsigned __default_stacksize = 1536 * 1024;
unsigned __default_guardsize = 64 * 1024;

struct child_start {
    _Alignas(16) int (*function)(void *);
    void *argument;
};

static _Noreturn void run_child(const struct child_start *start)
{
    STOP_EXCEPTIONS;
    int status = start->function(start->argument);
    for (;;)
        __syscall(SYS_exit, status);
}

int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
    pid_t *parent_tid = NULL;
    void *thread_pointer = NULL;
    pid_t *child_tid = NULL;
    if (flags
        & (CLONE_PIDFD | CLONE_PARENT_SETTID | CLONE_SETTLS | CLONE_CHILD_SETTID
           | CLONE_CHILD_CLEARTID)) {
        va_list more;
        va_start(more, argument);
        parent_tid = va_arg(more, pid_t *);
        thread_pointer = va_arg(more, void *);
        child_tid = va_arg(more, pid_t *);
        va_end(more);
    }

    struct child_start *start = __builtin_align_down(stack, _Alignof(struct child_start));
    *--start = (struct child_start){function, argument};
    return __pexe_clone(run_child, start, flags, start, parent_tid, thread_pointer, child_tid);
}

void __unmapself(void *base, size_t size)
{
    __pexe_unmap_and_exit(base, size);
}

/* In place of __clone where musl lends a child a stack that is only just enough for native code. */
int __clone_with_larger_stack(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
    char larger_stack[12 * 1024];
    return __clone(function, larger_stack + sizeof larger_stack, flags, argument);
}
