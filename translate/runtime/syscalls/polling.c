/* Waiting for descriptors: poll, select and epoll. */
#include "translate/runtime/memory/scratch.h"
#include "translate/runtime/syscalls/constants.h"
#include "translate/runtime/syscalls/timed_call.h"

enum { POLL_FLAGS_DIFFER = false OR_DIFFERS(POLLWRNORM) OR_DIFFERS(POLLWRBAND) };

static int32_t call_ppoll(word cancel, struct pollfd *entries, word count, word timeout, word mask)
{
    struct signal_set native;
    return timed_call(cancel, (struct timed_call){TIME_CALL(ppoll), .input = 3, .output = 3},
                      (long[6]){(long)entries, count, timeout,
                                (long)to_native_signal_set(&native, mask), sizeof native});
}

enum { CONVERTED_POLL_FLAGS = PORTABLE_POLLWRNORM | PORTABLE_POLLWRBAND };

static int32_t poll_converted(word cancel, struct pollfd *entries, word count, word timeout,
                              word mask)
{
    SCRATCH(scratch, count * sizeof *entries);
    struct pollfd *native = scratch.data;
    if (!native)
        return -PORTABLE_ENOMEM;
    for (word i = 0; i < count; i++)
        native[i] =
            (struct pollfd){entries[i].fd, (short)to_native_poll_events(entries[i].events), 0};
    int32_t result = call_ppoll(cancel, native, count, timeout, mask);
    for (word i = 0; i < count; i++)
        entries[i].revents = (short)(to_portable_poll_events(native[i].revents)
                                     & (entries[i].events | POLLERR | POLLHUP | POLLNVAL));
    return result;
}

/* The kernel rejects a count above RLIMIT_NOFILE before it reads the array. */
static bool exceeds_descriptor_limit(word count)
{
    struct rlimit64 limit = {};
    return count > __FD_SETSIZE && KERNEL(__NR_prlimit64, 0, RLIMIT_NOFILE, 0, &limit) == 0
        && count > limit.rlim_cur;
}

int32_t pexe_sys_ppoll_time64(word cancel, word address, word count, word timeout, word mask,
                              word mask_size)
{
    struct pollfd *entries = to_pointer(address);
    if ((mask && mask_size != PORTABLE_SET_SIZE)
        || (POLL_FLAGS_DIFFER && exceeds_descriptor_limit(count)))
        return -PORTABLE_EINVAL;
    for (word i = 0; POLL_FLAGS_DIFFER && entries && i < count; i++)
        if (entries[i].events & CONVERTED_POLL_FLAGS)
            return poll_converted(cancel, entries, count, timeout, mask);
    return call_ppoll(cancel, entries, count, timeout, mask);
}

/* Whether the kernel's descriptor table has an entry, open or not, for `fd`. select ignores the
 * bits past that table, and neither reads nor writes them. */
static bool is_in_descriptor_table(word fd)
{
    SCRATCH(scratch, round_up(fd + 1, 64) / 8);
    uint8_t *set = scratch.data;
    if (!set)
        return false;
    if (!scratch.mapped_size)
        __builtin_memset(set, 0, fd / 8);
    set[fd / 8] = 1 << fd % 8;
    long result;
    do
        result = KERNEL(BY_WIDTH(__NR_pselect6, __NR_pselect6_time64), fd + 1, 0, 0, set,
                        &(struct __kernel_timespec){}, 0);
    while (result == -PORTABLE_EINTR);
    return result != 0 || !set[fd / 8];
}

int32_t pexe_sys_pselect6_time64(word cancel, word count, word readable, word writable,
                                 word exceptional, word timeout, word mask_and_size)
{
    const word *given = to_pointer(mask_and_size);
    struct signal_set set;
    if ((int32_t)count < 0 || (given && given[0] && given[1] != PORTABLE_SET_SIZE))
        return -PORTABLE_EINVAL;
    long mask[] = {(long)to_native_signal_set(&set, given ? given[0] : 0), sizeof set};
    long arguments[] = {count, readable, writable, exceptional, timeout, (long)mask};

    /* The kernel writes whole longs, which could pass the end of a set made of words. */
    size_t size = round_up(count, 32) / 8, native_size = round_up(size, sizeof(long));
    bool is_copied =
        size != native_size && (count <= __FD_SETSIZE || is_in_descriptor_table(count - 1));
    const word sets[] = {readable, writable, exceptional};
    SCRATCH(scratch, is_copied ? COUNT_OF(sets) * native_size : 0);
    if (!scratch.data)
        return -PORTABLE_ENOMEM;
    for (size_t i = 0; is_copied && i < COUNT_OF(sets); i++)
        if (sets[i])
            arguments[1 + i] =
                (long)copy_bytes((char *)scratch.data + i * native_size, to_pointer(sets[i]), size);
    int32_t result = timed_call(
        cancel, (struct timed_call){TIME_CALL(pselect6), .input = 5, .output = 5}, arguments);
    for (size_t i = 0; is_copied && result >= 0 && i < COUNT_OF(sets); i++)
        if (sets[i])
            copy_bytes(to_pointer(sets[i]), (char *)scratch.data + i * native_size, size);
    return result;
}

int32_t pexe_sys_epoll_create1(word flags)
{
    return (int32_t)KERNEL(__NR_epoll_create1, to_native_open_flags(flags));
}

int32_t pexe_sys_epoll_ctl(word fd, word operation, word target, word address)
{
    const struct portable_epoll_event *portable = to_pointer(address);
    struct epoll_event native = {0};
    if (portable && operation != EPOLL_CTL_DEL)
        COPY_FIELDS(epoll_event, &native, portable);
    return (int32_t)KERNEL(__NR_epoll_ctl, fd, operation, target, portable ? &native : nullptr);
}

/* x86-64 packs its events, so they are spread out in place, last first. */
static int32_t unpack_events(word address, long count)
{
    struct portable_epoll_event *portable = to_pointer(address);
    const struct epoll_event *native = to_pointer(address);
    for (long i = count - 1; sizeof *native != sizeof *portable && i >= 0; i--) {
        struct epoll_event event = native[i];
        COPY_FIELDS(epoll_event, &portable[i], &event);
    }
    return (int32_t)count;
}

int32_t pexe_sys_epoll_pwait(word cancel, word fd, word events, word count, word timeout, word mask,
                             word mask_size)
{
    struct signal_set native;
    if (mask && mask_size != PORTABLE_SET_SIZE)
        return -PORTABLE_EINVAL;
    return unpack_events(events,
                         KERNEL_OR_CANCEL(cancel, __NR_epoll_pwait, fd, events, (int32_t)count,
                                          (int32_t)timeout, to_native_signal_set(&native, mask),
                                          sizeof native));
}

int32_t pexe_sys_epoll_pwait2(word cancel, word fd, word events, word count, word timeout,
                              word mask, word mask_size)
{
    struct signal_set native;
    if (mask && mask_size != PORTABLE_SET_SIZE)
        return -PORTABLE_EINVAL;
    long arguments[] = {
        fd, events, count, timeout, (long)to_native_signal_set(&native, mask), sizeof native};
    return unpack_events(
        events,
        timed_call_64(cancel, (struct timed_call){__NR_epoll_pwait2, 0, .input = 4}, arguments));
}
