/* System calls that take or return times. The portable timespec has 64-bit seconds, and its
 * nanoseconds are a word followed by padding. A 32-bit kernel before Linux 5.1 has only calls with
 * 32-bit seconds. */
#pragma once

#include "translate/runtime/kernel.h"

struct portable_timespec {
    int64_t seconds;
    int32_t nanoseconds, padding;
};

struct timed_call {
    long number, time32_number; /* Either may be 0, for none. */
    /* Which arguments point at times, counting from 1. They may be the same one. */
    uint8_t input, output;
    bool is_pair;               /* An itimerspec. */
    bool output_if_interrupted; /* The output is the time left, and is written only on EINTR. */
    bool sets_clock;            /* A time that does not fit is an error, instead of far away. */
};

#if IS_64_BIT
#define TIME_CALL(name) __NR_##name, 0
#define CLOCK_CALL(name) __NR_##name, 0
#else
#define TIME_CALL(name) __NR_##name##_time64, __NR_##name
#define CLOCK_CALL(name) __NR_##name##64, __NR_##name
#endif

int32_t timed_call_32(word cancel, struct timed_call call, long *arguments);

INLINE long call_with_array(word cancel, long number, const long *arguments)
{
    return KERNEL_OR_CANCEL(cancel, number, arguments[0], arguments[1], arguments[2], arguments[3],
                            arguments[4], arguments[5]);
}

/* Stores the remaining time unless `timeout` is read-only, as poll_select_finish in the kernel
 * does. getcpu tests that: it writes a word at each address, or fails with EFAULT. */
INLINE void update_timeout(struct portable_timespec *timeout, int64_t seconds, int32_t nanoseconds)
{
    if ((timeout->seconds != seconds || timeout->nanoseconds != nanoseconds)
        && KERNEL(__NR_getcpu, &timeout->seconds, &timeout->padding, 0) != -PORTABLE_EFAULT)
        *timeout = (struct portable_timespec){seconds, nanoseconds, 0};
}

INLINE int32_t timed_call_64(word cancel, struct timed_call call, const long *given)
{
    struct __kernel_timespec times[2];
    long arguments[6];
    copy_bytes(arguments, given, sizeof arguments);
    struct portable_timespec *input =
        call.input ? to_pointer((word)given[call.input - 1]) : nullptr;
    /* With zero padding, the program's struct is the kernel's. */
    bool is_copied = input && (input->padding || input[call.is_pair].padding);
    if (is_copied) {
        for (int i = 0; i <= call.is_pair; i++)
            times[i] = (struct __kernel_timespec){input[i].seconds, input[i].nanoseconds};
        arguments[call.input - 1] = (long)times;
    }
    long result = call_with_array(cancel, call.number, arguments);
    if (is_copied && call.input == call.output)
        update_timeout(input, times->tv_sec, (int32_t)times->tv_nsec);
    return (int32_t)result;
}

/* There are six arguments, which this may change. */
INLINE int32_t timed_call(word cancel, struct timed_call call, long *arguments)
{
    return IS_64_BIT ? timed_call_64(cancel, call, arguments)
                     : timed_call_32(cancel, call, arguments);
}
