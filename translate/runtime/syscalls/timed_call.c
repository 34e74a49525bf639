/* Timed calls on a 32-bit kernel. */
#include "translate/runtime/syscalls/timed_call.h"

#include <stdatomic.h>

struct timespec32 {
    int32_t seconds, nanoseconds;
};

static int32_t call_with_time32(word cancel, struct timed_call call, long *arguments)
{
    struct portable_timespec *input = call.input ? to_pointer(arguments[call.input - 1]) : nullptr;
    struct portable_timespec *output =
        call.output ? to_pointer(arguments[call.output - 1]) : nullptr;
    struct timespec32 given[2] = {0}, returned[2] = {0};
    int64_t excess = 0;
    for (int i = 0; input && i <= call.is_pair; i++) {
        int32_t seconds = (int32_t)MAX(MIN(input[i].seconds, INT32_MAX), INT32_MIN);
        bool is_unused = input[i].nanoseconds >= 1000000000; /* UTIME_NOW or UTIME_OMIT. */
        if (seconds != input[i].seconds && call.sets_clock && !is_unused)
            return -PORTABLE_EOVERFLOW;
        given[i] = (struct timespec32){seconds, input[i].nanoseconds};
        excess = call.is_pair ? 0 : input[i].seconds - seconds;
    }
    bool is_in_place = call.input == call.output;
    if (input)
        arguments[call.input - 1] = (long)given;
    if (output && !is_in_place)
        arguments[call.output - 1] = (long)returned;

    long result = call_with_array(cancel, call.time32_number, arguments);
    bool is_written = call.output_if_interrupted ? result == -PORTABLE_EINTR : result >= 0;
    for (int i = 0; output && is_written && !is_in_place && i <= call.is_pair; i++)
        output[i] =
            (struct portable_timespec){returned[i].seconds + excess, returned[i].nanoseconds, 0};
    if (output && is_in_place)
        update_timeout(output, given->seconds + excess, given->nanoseconds);
    return (int32_t)result;
}

int32_t timed_call_32(word cancel, struct timed_call call, long *arguments)
{
    /* The time64 calls have consecutive numbers, fewer than there are bits here. */
    static _Atomic word missing_calls;
    word bit = 1u << call.number % 32;
    if (call.number && !(atomic_load_explicit(&missing_calls, memory_order_relaxed) & bit)) {
        int32_t result = timed_call_64(cancel, call, arguments);
        if (result != -PORTABLE_ENOSYS || !call.time32_number)
            return result;
        result = call_with_time32(cancel, call, arguments);
        if (result != -PORTABLE_ENOSYS)
            missing_calls |= bit;
        return result;
    }
    return call_with_time32(cancel, call, arguments);
}
