/* Clocks, sleeps and timers. */
#include <stdatomic.h>

#include "translate/runtime/syscalls/constants.h"
#include "translate/runtime/syscalls/signal_info.h"
#include "translate/runtime/syscalls/timed_call.h"
#include "translate/runtime/vdso.h"

/* Returns 0, or anything else to ask for the system call. */
typedef int clock_reader(int clock, void *time);

static clock_reader find_clock_reader;
static clock_reader *_Atomic read_clock = find_clock_reader;
static clock_reader *_Atomic read_clock_32;

static int read_without_vdso(int clock, void *time)
{
    (void)clock, (void)time;
    return -ENOSYS;
}

static int read_and_widen(int clock, void *time)
{
    int32_t narrow[2];
    int result = read_clock_32(clock, narrow);
    if (result == 0)
        *(struct portable_timespec *)time = (struct portable_timespec){narrow[0], narrow[1], 0};
    return result < 0 || narrow[0] < 0;
}

static int find_clock_reader(int clock, void *time)
{
    clock_reader *reader = find_in_vdso(VDSO_PREFIX BY_WIDTH("clock_gettime", "clock_gettime64"));
    if (!reader && !IS_64_BIT) {
        read_clock_32 = find_in_vdso(VDSO_PREFIX "clock_gettime");
        reader = read_clock_32 ? read_and_widen : nullptr;
    }
    read_clock = reader ? reader : read_without_vdso;
    return read_clock(clock, time);
}

int32_t pexe_sys_clock_gettime64(word clock, word time)
{
    clock_reader *reader = atomic_load_explicit(&read_clock, memory_order_acquire);
    if (__builtin_expect(time && reader((int)clock, to_pointer(time)) == 0, true))
        return 0;
    return timed_call(0, (struct timed_call){CLOCK_CALL(clock_gettime), .output = 2},
                      (long[6]){(int32_t)clock, time});
}

int32_t pexe_sys_clock_settime64(word clock, word time)
{
    return timed_call(
        0, (struct timed_call){CLOCK_CALL(clock_settime), .input = 2, .sets_clock = true},
        (long[6]){(int32_t)clock, time});
}

int32_t pexe_sys_clock_getres_time64(word clock, word resolution)
{
    return timed_call(0, (struct timed_call){TIME_CALL(clock_getres), .output = 2},
                      (long[6]){(int32_t)clock, resolution});
}

int32_t pexe_sys_clock_adjtime64(word clock, word address)
{
    struct portable_timex *portable = to_pointer(address);
    long result = KERNEL(BY_WIDTH(__NR_clock_adjtime, __NR_clock_adjtime64), clock, portable);
    if (IS_64_BIT || result != -PORTABLE_ENOSYS || !portable)
        return (int32_t)result;
    if (portable->modes & ADJ_SETOFFSET && portable->time.tv_sec != (int32_t)portable->time.tv_sec)
        return -PORTABLE_EOVERFLOW;
    struct timex old = {0};
    COPY_FIELDS(timex, &old, portable);
    result = KERNEL(__NR_clock_adjtime, clock, &old);
    if (result >= 0)
        COPY_FIELDS(timex, portable, &old);
    return (int32_t)result;
}

int32_t pexe_sys_clock_nanosleep_time64(word cancel, word clock, word flags, word time,
                                        word remaining)
{
    return timed_call(
        cancel,
        (struct timed_call){TIME_CALL(clock_nanosleep), .input = 3, .output = 4,
                            .output_if_interrupted = true},
        (long[6]){(int32_t)clock, flags, time, flags & TIMER_ABSTIME ? 0 : remaining});
}

int32_t pexe_sys_nanosleep(word cancel, word time, word remaining)
{
    return pexe_sys_clock_nanosleep_time64(cancel, CLOCK_MONOTONIC, 0, time, remaining);
}

int32_t pexe_sys_timer_create(word clock, word event, word id)
{
    struct sigevent native;
    return (int32_t)KERNEL(__NR_timer_create, (int32_t)clock,
                           to_native_signal_event(&native, event), id);
}

int32_t pexe_sys_timerfd_create(word clock, word flags)
{
    return (int32_t)KERNEL(__NR_timerfd_create, clock, to_native_open_flags(flags));
}

#define GET_TIMER(name) ((struct timed_call){CLOCK_CALL(name), .output = 2, .is_pair = true})
#define SET_TIMER(name)                                                                            \
    ((struct timed_call){CLOCK_CALL(name), .input = 3, .output = 4, .is_pair = true})

int32_t pexe_sys_timer_gettime64(word timer, word times)
{
    return timed_call(0, GET_TIMER(timer_gettime), (long[6]){timer, times});
}

int32_t pexe_sys_timer_settime64(word timer, word flags, word new, word old)
{
    return timed_call(0, SET_TIMER(timer_settime), (long[6]){timer, flags, new, old});
}

int32_t pexe_sys_timerfd_gettime64(word fd, word times)
{
    return timed_call(0, GET_TIMER(timerfd_gettime), (long[6]){fd, times});
}

int32_t pexe_sys_timerfd_settime64(word fd, word flags, word new, word old)
{
    return timed_call(0, SET_TIMER(timerfd_settime), (long[6]){fd, flags, new, old});
}

static int32_t store_interval(long result, word address, const struct itimerval *native)
{
    if (result == 0 && address)
        COPY_FIELDS(itimerval, (struct portable_itimerval *)to_pointer(address), native);
    return (int32_t)result;
}

int32_t pexe_sys_getitimer(word which, word value)
{
    struct itimerval native = {0};
    return store_interval(KERNEL(__NR_getitimer, which, value ? &native : nullptr), value, &native);
}

int32_t pexe_sys_setitimer(word which, word new, word old)
{
    struct itimerval native_new = {0}, native_old = {0};
    if (new)
        COPY_FIELDS(itimerval, &native_new, (struct portable_itimerval *)to_pointer(new));
    return store_interval(KERNEL(__NR_setitimer, which, &native_new, &native_old), old,
                          &native_old);
}
