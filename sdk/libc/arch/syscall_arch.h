/* musl's system calls, as the syscall primitive. The finalizer records a call only if its number
 * is a constant, so everything between a caller and the primitive is inlined. */
#pragma once

#include "primitives.h"

#define __SYSCALL_LL_E(value) (long)(value), (long)((unsigned long long)(value) >> 32)
#define __SYSCALL_LL_O(value) __SYSCALL_LL_E(value)
#define IPC_64 0

#define SYSCALL_WRAPPER static inline __attribute__((always_inline)) long

SYSCALL_WRAPPER __syscall6(long number, long a, long b, long c, long d, long e, long f)
{
    return __pexe_syscall(0, number, a, b, c, d, e, f);
}

SYSCALL_WRAPPER __syscall5(long number, long a, long b, long c, long d, long e)
{
    return __syscall6(number, a, b, c, d, e, 0);
}

SYSCALL_WRAPPER __syscall4(long number, long a, long b, long c, long d)
{
    return __syscall5(number, a, b, c, d, 0);
}

SYSCALL_WRAPPER __syscall3(long number, long a, long b, long c)
{
    return __syscall4(number, a, b, c, 0);
}

SYSCALL_WRAPPER __syscall2(long number, long a, long b)
{
    return __syscall3(number, a, b, 0);
}

SYSCALL_WRAPPER __syscall1(long number, long a)
{
    return __syscall2(number, a, 0);
}

SYSCALL_WRAPPER __syscall0(long number)
{
    return __syscall1(number, 0);
}

/* These do nothing unless the program links pthread_cancel. */
hidden volatile int *__cancellation_flag(void);
hidden long __cancel_if_interrupted(long result);
hidden long __cancel_if_requested(void);

SYSCALL_WRAPPER __syscall_cp(long number, long a, long b, long c, long d, long e, long f)
{
    /* An interrupted close has still closed the file, so it can be cancelled only beforehand. */
    if (number == SYS_close) {
        long refusal = __cancel_if_requested();
        return refusal ? refusal : __syscall1(number, a);
    }
    return __cancel_if_interrupted(__pexe_syscall(__cancellation_flag(), number, a, b, c, d, e, f));
}

/* musl defines this one. */
SYSCALL_WRAPPER __alt_socketcall(int number, int operation, int is_cancellable, long a, long b,
                                 long c, long d, long e, long f);
