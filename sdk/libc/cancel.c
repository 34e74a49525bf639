/* pthread_cancel. A signal tells the thread, and the device makes its system call return. */
#define _GNU_SOURCE
#include <string.h>

#include "pthread_impl.h"

/* Inside libc a thread can mask cancellation, and then gets an error in its place. */
static long act_on_request(pthread_t self)
{
    if (self->canceldisable == PTHREAD_CANCEL_ENABLE || self->cancelasync)
        pthread_exit(PTHREAD_CANCELED);
    self->canceldisable = PTHREAD_CANCEL_DISABLE;
    return -ECANCELED;
}

static int is_requested(pthread_t self)
{
    return self->cancel && self->canceldisable != PTHREAD_CANCEL_DISABLE;
}

volatile int *__cancellation_flag(void)
{
    pthread_t self = __pthread_self();
    return self->canceldisable == PTHREAD_CANCEL_DISABLE ? NULL : &self->cancel;
}

long __cancel_if_interrupted(long result)
{
    pthread_t self = __pthread_self();
    return result == -EINTR && is_requested(self) ? act_on_request(self) : result;
}

long __cancel_if_requested(void)
{
    pthread_t self = __pthread_self();
    return self->cancel && self->canceldisable == PTHREAD_CANCEL_ENABLE ? act_on_request(self) : 0;
}

void __testcancel(void)
{
    __cancel_if_requested();
}

static void handle_request(int number, siginfo_t *details, void *untyped_context)
{
    pthread_t self = __pthread_self();
    ucontext_t *context = untyped_context;
    a_barrier();
    if (!is_requested(self))
        return;

    /* sigaddset refuses libc's own signals. */
    context->uc_sigmask.__bits[(SIGCANCEL - 1) / LONG_BIT] |= 1UL << (SIGCANCEL - 1) % LONG_BIT;
    if (self->cancelasync) {
        pthread_sigmask(SIG_SETMASK, &context->uc_sigmask, NULL);
        act_on_request(self);
    }
    /* This may have interrupted another handler, which itself interrupted a cancellation point.
     * The signal then stays pending until that handler returns and unblocks it. */
    if (!__pexe_interrupt_syscall(context))
        __syscall(SYS_tkill, self->tid, SIGCANCEL);
}

int pthread_cancel(pthread_t thread)
{
    struct sigaction action = {.sa_sigaction = handle_request,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    memset(&action.sa_mask, -1, sizeof action.sa_mask);
    __libc_sigaction(SIGCANCEL, &action, NULL);

    a_store(&thread->cancel, 1);
    if (thread != __pthread_self())
        return pthread_kill(thread, SIGCANCEL);
    if (thread->cancelasync)
        __testcancel();
    return 0;
}
