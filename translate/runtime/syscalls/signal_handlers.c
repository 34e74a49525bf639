/* Installing and running signal handlers. */
#include "translate/runtime/syscalls/signal_handlers.h"

#include <stdatomic.h>

#include "translate/runtime/primitives.h"
#include "translate/runtime/syscalls/signal_info.h"

struct portable_ucontext {
    word flags, link;
    struct portable_sigaltstack stack;
    word mask[32];
    alignas(8) word pc;
    word sp, native_context, reserved[29];
};

/* Returns the unwind flag in bit 0 if the program's indirect calls can unwind, and otherwise an
 * unspecified value. See translate/common/convention.h. */
typedef uintptr_t program_handler(uintptr_t signal, void *info, void *context);

/* The linker defines this symbol as 1 in the first case. As an initializer it needs no GOT. */
[[gnu::weak]] extern const char pexe_unwind_flag_mask[];
static const volatile uintptr_t unwind_flag_mask = (uintptr_t)pexe_unwind_flag_mask;

/* The kernel's handler is one of HANDLER_SLOT_COUNT entry points, and identifies the program's. A
 * slot is never reused, so processes that share memory but not signal actions, as after vfork, do
 * not change each other's handlers. The last slot is for all further functions, by signal number.
 */
constexpr word OVERFLOW_SLOT = HANDLER_SLOT_COUNT - 1;
static _Atomic word slot_handlers[OVERFLOW_SLOT], overflow_handlers[PORTABLE__NSIG + 1];

#if !WRAPS_EVERY_HANDLER
#define SLOTS_FROM(X, base)                                                                        \
    X(base##0) X(base##1) X(base##2) X(base##3) X(base##4) X(base##5) X(base##6) X(base##7)
#define SLOTS(X) SLOTS_FROM(X, 00) SLOTS_FROM(X, 01) SLOTS_FROM(X, 02) SLOTS_FROM(X, 03)
#define DEFINE_ENTRY(slot)                                                                         \
    static void enter_handler_##slot(int signal, siginfo_t *info, struct ucontext *context)        \
    {                                                                                              \
        pexe_run_handler(signal, info, context, slot);                                             \
    }
#define LIST_ENTRY(slot) enter_handler_##slot,
SLOTS(DEFINE_ENTRY)

void *get_handler_entry(word slot)
{
    static void *const entries[] = {SLOTS(LIST_ENTRY)};
    static_assert(COUNT_OF(entries) == HANDLER_SLOT_COUNT);
    return entries[slot];
}
#endif

static word assign_slot(word signal, word handler)
{
    for (word slot = 0; slot < OVERFLOW_SLOT; slot++) {
        word current = 0;
        if (atomic_compare_exchange_strong(&slot_handlers[slot], &current, handler)
            || current == handler)
            return slot;
    }
    overflow_handlers[signal] = handler;
    return OVERFLOW_SLOT;
}

/* `overflow_handler` is the signal's entry in overflow_handlers. */
static word to_portable_handler(const void *native, word overflow_handler)
{
#pragma clang loop unroll(disable)
    for (word slot = 0; slot < HANDLER_SLOT_COUNT; slot++)
        if (native == get_handler_entry(slot))
            return slot == OVERFLOW_SLOT ? overflow_handler : slot_handlers[slot];
    return native == DEFAULT_HANDLER(SIGBUS) ? to_address(SIG_DFL) : to_address(native);
}

static const constant_pair action_flags[] = {PAIR(SA_SIGINFO) PAIR(SA_NOCLDWAIT)};

#define STACK_FIELDS(X) X(ss_flags) X(ss_size)

static void store_stack(struct portable_sigaltstack *portable, const stack_t *native)
{
    COPY_LISTED_FIELDS(STACK_FIELDS, portable, native);
    portable->ss_sp = to_address(native->ss_sp);
}

/* No call site receives the exception. SIGABRT gets its default action, because its handler may be
 * the one that throws. */
[[noreturn]] static void abort_for_exception(void)
{
    static const char message[] = "pexe: terminating: a signal handler threw an exception\n";
    KERNEL(__NR_write, 2, message, sizeof message - 1);
    struct signal_set mask = {.bits = {UINT32_MAX}};
    force_signal(&(siginfo_t){.si_signo = SIGABRT, .si_code = SI_TKILL}, &mask);
    KERNEL(__NR_rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
    pexe_trap(); /* Process 1 ignores a signal that it sends to itself. */
}

__attribute__((noinline)) void pexe_run_handler(int native_signal, siginfo_t *native_info,
                                                struct ucontext *native, word slot)
{
    struct signal_set *mask = (struct signal_set *)&native->uc_sigmask;
    word signal = convert_signal(native_signal, TO_PORTABLE);
    if (redirect_address_error(native_signal, native_info, native, slot))
        return;
    if (native_signal == SIGBUS) /* SA_RESETHAND may have removed the runtime's handler. */
        catch_address_errors();

    struct portable_siginfo info;
    struct portable_ucontext context = {
        .pc = (word)native->uc_mcontext.CONTEXT_PC,
        .sp = (word)native->uc_mcontext.CONTEXT_SP,
        .native_context = to_address(native),
    };
    store_signal_info(&info, native_info);
    store_stack(&context.stack, &native->uc_stack);
    store_signal_set(to_address(context.mask), mask);
    word handler = slot == OVERFLOW_SLOT ? overflow_handlers[signal] : slot_handlers[slot];
    if (((program_handler *)to_pointer(handler))(signal, &info, &context) & unwind_flag_mask)
        abort_for_exception();
    to_native_signal_set(mask, to_address(context.mask));
}

int32_t pexe_interrupt_syscall(word address)
{
    const struct portable_ucontext *context = to_pointer(address);
    struct ucontext *native = to_pointer(context->native_context);
    uintptr_t pc = (uintptr_t)native->uc_mcontext.CONTEXT_PC; /* The vDSO is above 4 GiB. */
    if (pc < (uintptr_t)pexe_cancel_begin || pc >= (uintptr_t)pexe_cancel_end)
        return 0;
    native->uc_mcontext.CONTEXT_PC = to_address(pexe_cancelled);
    return 1;
}

/* A wrapper always needs SA_SIGINFO. That the program did not ask for it is recorded in the
 * action's flags, which survive SA_RESETHAND, as a flag that has no effect on 32-bit addresses. */
constexpr word ADDED_SIGINFO_MARKER = SA_EXPOSE_TAGBITS;

void install_wrapper(struct native_action *action, void *wrapper)
{
    action->sa_handler = wrapper;
    if (!(action->sa_flags & SA_SIGINFO))
        action->sa_flags |= SA_SIGINFO | ADDED_SIGINFO_MARKER;
}

static struct native_action to_native_action(word signal, const struct portable_sigaction *portable)
{
    struct native_action native = {
        .sa_handler = to_pointer(portable->sa_handler),
        .sa_flags =
            CONVERT_BITS(portable->sa_flags, action_flags, TO_NATIVE) & ~ADDED_SIGINFO_MARKER,
    };
    to_native_signal_set(&native.sa_mask, to_address(&portable->sa_mask));
#ifdef SA_RESTORER
    native.sa_restorer = SIGNAL_RETURN;
    native.sa_flags = (native.sa_flags & ~SA_RESTORER) | (native.sa_restorer ? SA_RESTORER : 0);
#endif
    if (native.sa_handler == SIG_DFL) {
        void *wrapper = DEFAULT_HANDLER(convert_signal(signal, TO_NATIVE));
        if (wrapper)
            install_wrapper(&native, wrapper);
    } else if (native.sa_handler != SIG_IGN
               && (WRAPS_EVERY_HANDLER || unwind_flag_mask || native.sa_flags & SA_SIGINFO)) {
        install_wrapper(&native, get_handler_entry(assign_slot(signal, portable->sa_handler)));
    }
    return native;
}

static void store_action(struct portable_sigaction *portable, struct native_action *native,
                         word overflow_handler)
{
    if (native->sa_flags & ADDED_SIGINFO_MARKER)
        native->sa_flags &= ~(SA_SIGINFO | ADDED_SIGINFO_MARKER);
#ifdef SA_RESTORER
    native->sa_flags &= ~SA_RESTORER;
#endif
    portable->sa_handler = to_portable_handler(native->sa_handler, overflow_handler);
    portable->sa_flags = CONVERT_BITS(native->sa_flags, action_flags, TO_PORTABLE);
    store_signal_set(to_address(&portable->sa_mask), &native->sa_mask);
}

int32_t pexe_sys_rt_sigaction(word signal, word new, word old, word mask_size)
{
    const struct portable_sigaction *requested = to_pointer(new);
    struct native_action native_new, native_old = {0};
    if (mask_size != PORTABLE_SET_SIZE || signal == 0 || signal > PORTABLE__NSIG)
        return -PORTABLE_EINVAL;
    word overflow_handler = overflow_handlers[signal];
    if (requested)
        native_new = to_native_action(signal, requested);
    long result = exchange_action(convert_signal(signal, TO_NATIVE),
                                  requested ? &native_new : nullptr, &native_old);
    if (result == 0 && old)
        store_action(to_pointer(old), &native_old, overflow_handler);
    return (int32_t)result;
}

int32_t pexe_sys_sigaltstack(word new, word old)
{
    const struct portable_sigaltstack *requested = to_pointer(new);
    stack_t native_new = {0}, native_old = {0};
    if (requested) {
        COPY_LISTED_FIELDS(STACK_FIELDS, &native_new, requested);
        native_new.ss_sp = to_pointer(requested->ss_sp);
    }
    long result = KERNEL(__NR_sigaltstack, requested ? &native_new : nullptr, &native_old);
    if (result == 0 && old)
        store_stack(to_pointer(old), &native_old);
    return (int32_t)result;
}

void force_signal(const siginfo_t *info, struct signal_set *mask)
{
    word signal = info->si_signo, bit = 1u << (signal - 1);
    struct native_action action = {};
    exchange_action(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN || mask->bits[0] & bit)
        exchange_action(signal, &(struct native_action){.sa_handler = SIG_DFL}, nullptr);
    mask->bits[0] &= ~bit;
    long pid = KERNEL(__NR_getpid), tid = KERNEL(__NR_gettid);
    if (KERNEL(__NR_rt_tgsigqueueinfo, pid, tid, signal, info) < 0)
        KERNEL(__NR_tgkill, pid, tid, signal);
}

/* As with a hardware trap, a handler that returns meets the same division again. */
[[noreturn]] void pexe_divide_error(void)
{
    siginfo_t info = {.si_signo = SIGFPE, .si_code = FPE_INTDIV};
    info.si_addr = __builtin_return_address(0);
    for (;;) {
        struct signal_set mask = {};
        KERNEL(__NR_rt_sigprocmask, SIG_BLOCK, 0, &mask, sizeof mask);
        force_signal(&info, &mask);
        KERNEL(__NR_rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
    }
}
