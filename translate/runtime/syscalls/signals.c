/* Sending, blocking and waiting for signals. */
#include "translate/runtime/syscalls/constants.h"
#include "translate/runtime/syscalls/signal_info.h"
#include "translate/runtime/syscalls/timed_call.h"

int32_t pexe_sys_kill(word pid, word signal)
{
    return (int32_t)KERNEL(__NR_kill, (int32_t)pid, convert_signal(signal, TO_NATIVE));
}

int32_t pexe_sys_tkill(word tid, word signal)
{
    return (int32_t)KERNEL(__NR_tkill, tid, convert_signal(signal, TO_NATIVE));
}

int32_t pexe_sys_tgkill(word pid, word tid, word signal)
{
    return (int32_t)KERNEL(__NR_tgkill, pid, tid, convert_signal(signal, TO_NATIVE));
}

int32_t pexe_sys_rt_sigqueueinfo(word pid, word signal, word info)
{
    siginfo_t native;
    return (int32_t)KERNEL(__NR_rt_sigqueueinfo, pid, convert_signal(signal, TO_NATIVE),
                           to_native_signal_info(&native, signal, info));
}

int32_t pexe_sys_rt_tgsigqueueinfo(word pid, word tid, word signal, word info)
{
    siginfo_t native;
    return (int32_t)KERNEL(__NR_rt_tgsigqueueinfo, pid, tid, convert_signal(signal, TO_NATIVE),
                           to_native_signal_info(&native, signal, info));
}

int32_t pexe_sys_pidfd_send_signal(word fd, word signal, word info, word flags)
{
    siginfo_t native;
    return (int32_t)KERNEL(__NR_pidfd_send_signal, fd, convert_signal(signal, TO_NATIVE),
                           to_native_signal_info(&native, signal, info), flags);
}

int32_t pexe_sys_rt_sigprocmask(word how, word new, word old, word size)
{
    struct signal_set native_new, native_old = {0};
    if (size != PORTABLE_SET_SIZE || (new && how > PORTABLE_SIG_SETMASK))
        return -PORTABLE_EINVAL;
    static const constant_pair operations[] = {PAIR(SIG_BLOCK) PAIR(SIG_UNBLOCK) PAIR(SIG_SETMASK)};
    long result = KERNEL(__NR_rt_sigprocmask, CONVERT_CONSTANT(how, operations, TO_NATIVE),
                         to_native_signal_set(&native_new, new), old ? &native_old : nullptr,
                         NATIVE_SET_SIZE);
    if (result == 0 && old)
        store_signal_set(old, &native_old);
    return (int32_t)result;
}

int32_t pexe_sys_rt_sigpending(word set, word size)
{
    struct signal_set native = {0};
    if (size != PORTABLE_SET_SIZE)
        return -PORTABLE_EINVAL;
    long result = KERNEL(__NR_rt_sigpending, set ? &native : nullptr, sizeof native);
    if (result == 0 && set)
        store_signal_set(set, &native);
    return (int32_t)result;
}

int32_t pexe_sys_rt_sigsuspend(word cancel, word set, word size)
{
    struct signal_set native;
    if (size != PORTABLE_SET_SIZE)
        return -PORTABLE_EINVAL;
    return (int32_t)KERNEL_OR_CANCEL(cancel, __NR_rt_sigsuspend, to_native_signal_set(&native, set),
                                     sizeof native);
}

int32_t pexe_sys_rt_sigtimedwait_time64(word cancel, word set, word info, word timeout, word size)
{
    struct signal_set native;
    siginfo_t native_info;
    if (size != PORTABLE_SET_SIZE)
        return -PORTABLE_EINVAL;
    int32_t result = timed_call(cancel, (struct timed_call){TIME_CALL(rt_sigtimedwait), .input = 3},
                                (long[6]){(long)to_native_signal_set(&native, set),
                                          (long)&native_info, timeout, sizeof native});
    if (result <= 0)
        return result;
    if (info)
        store_signal_info(to_pointer(info), &native_info);
    return (int32_t)convert_signal(result, TO_PORTABLE);
}
