/* The kernel's form of a signal action, and faults that the runtime raises itself. */
#pragma once

#include "translate/runtime/syscalls/constants.h"
#include "translate/runtime/syscalls/handler_slots.h"

/* Where a kernel requires a restorer, the struct in its headers is that of an older call. */
#ifdef SA_RESTORER
struct native_action {
    __sighandler_t sa_handler;
    unsigned long sa_flags;
    void (*sa_restorer)(void);
    struct signal_set sa_mask;
};
#else
struct native_action {
    unsigned sa_flags;
    __sighandler_t sa_handler;
    struct signal_set sa_mask;
    word spare; /* qemu-user writes a restorer here. */
};
static_assert(offsetof(struct native_action, sa_handler) == offsetof(struct sigaction, sa_handler));
static_assert(offsetof(struct native_action, spare) == sizeof(struct sigaction));
#endif

/* Returns a handler for the kernel that calls pexe_run_handler with `slot`. */
void *get_handler_entry(word slot);

/* Converts the kernel's arguments, and calls the program's handler. */
void pexe_run_handler(int native_signal, siginfo_t *native_info, struct ucontext *native,
                      word slot);

/* Returns 0 or a portable -errno. Either pointer may be null. */
INLINE long exchange_action(word native_signal, const struct native_action *new,
                            struct native_action *old)
{
    return KERNEL(__NR_rt_sigaction, native_signal, new, old, NATIVE_SET_SIZE);
}

/* Sets `action` to a handler of the runtime, in a form that rt_sigaction converts back. */
void install_wrapper(struct native_action *action, void *wrapper);

/* Sends a fault's signal to the calling thread. As with a hardware fault, a signal that is ignored
 * or in `mask` gets its default action, and is removed from `mask`. */
void force_signal(const siginfo_t *info, struct signal_set *mask);
