/* sendmsg, recvmsg and their control messages. */
#include "translate/runtime/syscalls/constants.h"
#include "translate/runtime/syscalls/files.h"
#include "translate/runtime/syscalls/timed_call.h"

/* More than any kernel accepts or returns. */
enum { MAX_CONTROL_SIZE = 1 << 20 };

/* No control message is more than twice as long in its native form. */
static size_t get_native_control_size(const struct portable_msghdr *message)
{
    return message->msg_control
        ? round_up(2 * MIN(message->msg_controllen, MAX_CONTROL_SIZE), sizeof(long))
        : 0;
}

static size_t get_native_message_size(const struct portable_msghdr *message)
{
    return get_native_control_size(message) + get_native_iovecs_size(message->msg_iovlen);
}

static struct msghdr to_native_message(const struct portable_msghdr *message, char *buffer)
{
    size_t control_size = get_native_control_size(message);
    return (struct msghdr){
        .msg_name = to_pointer(message->msg_name),
        .msg_namelen = message->msg_namelen,
        .msg_iov = to_native_iovecs(buffer + control_size, message->msg_iov, message->msg_iovlen),
        .msg_iovlen = message->msg_iovlen,
        .msg_control = control_size ? buffer : nullptr,
        .msg_controllen = control_size,
        .msg_flags = message->msg_flags,
    };
}

/* Returns 0 or a portable -errno. */
static long pack_controls(struct msghdr *native, const struct portable_msghdr *message)
{
    const char *controls = to_pointer(message->msg_control);
    size_t size = message->msg_controllen, used = 0;
    if (size > MAX_CONTROL_SIZE || (size && !controls))
        return controls ? -PORTABLE_ENOBUFS : -PORTABLE_EFAULT;
    struct portable_cmsghdr header;
    for (size_t at = 0; at + sizeof header <= size; at += round_up(header.cmsg_len, sizeof(word))) {
        copy_bytes(&header, controls + at, sizeof header);
        if (header.cmsg_len < sizeof header || header.cmsg_len > size - at)
            return -PORTABLE_EINVAL;
        size_t data_size = header.cmsg_len - sizeof header;
        struct cmsghdr *control = (void *)((char *)native->msg_control + used);
        *control =
            (struct cmsghdr){sizeof *control + data_size, header.cmsg_level, header.cmsg_type};
        if (header.cmsg_level == PORTABLE_SOL_SOCKET) {
            control->cmsg_level = SOL_SOCKET;
            if (header.cmsg_type == PORTABLE_SO_TIMESTAMPING_NEW)
                control->cmsg_type = SO_TIMESTAMPING_OLD;
        }
        copy_bytes(control + 1, controls + at + sizeof header, data_size);
        used += round_up(control->cmsg_len, sizeof(long));
    }
    native->msg_controllen = used;
    return 0;
}

/* The portable name for a timestamp that the kernel made of longs, or 0. */
static int get_widened_type(const struct cmsghdr *control)
{
    switch (control->cmsg_level == SOL_SOCKET ? control->cmsg_type : 0) {
    case SO_TIMESTAMP_OLD: return PORTABLE_SO_TIMESTAMP_NEW;
    case SO_TIMESTAMPNS_OLD: return PORTABLE_SO_TIMESTAMPNS_NEW;
    case SO_TIMESTAMPING_OLD: return PORTABLE_SO_TIMESTAMPING_NEW;
    default: return 0;
    }
}

static bool contains_error(const struct cmsghdr *control)
{
    return (control->cmsg_level == IPPROTO_IP && control->cmsg_type == IP_RECVERR)
        || (control->cmsg_level == IPPROTO_IPV6 && control->cmsg_type == IPV6_RECVERR);
}

/* Stores as much as fits and returns the size used, as the kernel would have. */
static size_t unpack_control(char *to, size_t capacity, struct cmsghdr *control, word *flags)
{
    struct portable_cmsghdr header = {0, control->cmsg_level, control->cmsg_type};
    void *data = control + 1;
    size_t size = control->cmsg_len - sizeof *control;
    int64_t times[6];
    if (get_widened_type(control)) {
        size_t count = MIN(size / sizeof(long), COUNT_OF(times));
        for (size_t i = 0; i < count; i++)
            times[i] = ((const long *)data)[i];
        header.cmsg_type = get_widened_type(control);
        data = times;
        size = count * sizeof *times;
    } else if (contains_error(control) && size >= sizeof(int)) {
        *(int *)data = to_portable_error(*(int *)data);
    }
    if (control->cmsg_level == SOL_SOCKET)
        header.cmsg_level = PORTABLE_SOL_SOCKET;

    size_t kept = capacity < sizeof header ? 0 : MIN(size, capacity - sizeof header);
    if (kept < size || capacity < sizeof header)
        *flags |= MSG_CTRUNC;
    if (control->cmsg_level == SOL_SOCKET && control->cmsg_type == SCM_RIGHTS) {
        kept -= kept % sizeof(int);
        for (size_t i = kept / sizeof(int); i < size / sizeof(int); i++)
            KERNEL(__NR_close, ((const int *)data)[i]);
        if (!kept)
            return 0;
    }
    if (capacity < sizeof header)
        return 0;
    header.cmsg_len = sizeof header + kept;
    copy_bytes(to, &header, sizeof header);
    copy_bytes(to + sizeof header, data, kept);
    return MIN(round_up(header.cmsg_len, sizeof(word)), capacity);
}

static void unpack_message(struct portable_msghdr *message, const struct msghdr *native)
{
    char *controls = to_pointer(message->msg_control);
    size_t used = 0;
    message->msg_namelen = native->msg_namelen;
    message->msg_flags = native->msg_flags;
    for (size_t at = 0; controls && at + sizeof(struct cmsghdr) <= native->msg_controllen;) {
        struct cmsghdr *control = (void *)((char *)native->msg_control + at);
        used += unpack_control(controls + used, message->msg_controllen - used, control,
                               &message->msg_flags);
        at += round_up(control->cmsg_len, sizeof(long));
    }
    message->msg_controllen = used;
}

int32_t pexe_sys_sendmsg(word cancel, word fd, word address, word flags)
{
    const struct portable_msghdr *message = to_pointer(address);
    if (!message)
        return -PORTABLE_EFAULT;
    size_t size = get_native_message_size(message);
    SCRATCH(scratch, size);
    if (!scratch.data)
        return -PORTABLE_ENOMEM;
    struct msghdr native = to_native_message(message, scratch.data);
    long error = pack_controls(&native, message);
    return (int32_t)(error ? error : KERNEL_OR_CANCEL(cancel, __NR_sendmsg, fd, &native, flags));
}

int32_t pexe_sys_recvmsg(word cancel, word fd, word address, word flags)
{
    struct portable_msghdr *message = to_pointer(address);
    if (!message)
        return -PORTABLE_EFAULT;
    size_t size = get_native_message_size(message);
    SCRATCH(scratch, size);
    if (!scratch.data)
        return -PORTABLE_ENOMEM;
    struct msghdr native = to_native_message(message, scratch.data);
    long result = KERNEL_OR_CANCEL(cancel, __NR_recvmsg, fd, &native, flags);
    if (result >= 0)
        unpack_message(message, &native);
    return (int32_t)result;
}

static size_t get_native_batch_size(const struct portable_mmsghdr *batch, word count)
{
    size_t size = count * sizeof(struct mmsghdr);
    for (word i = 0; i < count; i++)
        size += get_native_message_size((const void *)&batch[i].msg_hdr);
    return size;
}

static int32_t transfer_batch(word cancel, bool is_sent, word fd, word address, word count,
                              word flags, word timeout)
{
    struct portable_mmsghdr *batch = to_pointer(address);
    count = MIN(count, UIO_MAXIOV);
    if (count && !batch)
        return -PORTABLE_EFAULT;
    size_t size = get_native_batch_size(batch, count);
    SCRATCH(scratch, size);
    struct mmsghdr *native = scratch.data;
    if (!native)
        return -PORTABLE_ENOMEM;
    char *next = (char *)(native + count);
    for (word i = 0; i < count; i++) {
        const struct portable_msghdr *message = (const void *)&batch[i].msg_hdr;
        native[i] = (struct mmsghdr){to_native_message(message, next), 0};
        next += get_native_message_size(message);
        long error = is_sent ? pack_controls(&native[i].msg_hdr, message) : 0;
        if (error && i == 0)
            return (int32_t)error;
        if (error)
            count = i;
    }

    long arguments[6] = {fd, (long)native, count, flags, timeout};
    int32_t done = is_sent
        ? (int32_t)call_with_array(cancel, __NR_sendmmsg, arguments)
        : timed_call(cancel, (struct timed_call){TIME_CALL(recvmmsg), .input = 5, .output = 5},
                     arguments);
    for (int32_t i = 0; i < done; i++) {
        batch[i].msg_len = native[i].msg_len;
        if (!is_sent)
            unpack_message((void *)&batch[i].msg_hdr, &native[i].msg_hdr);
    }
    return done;
}

int32_t pexe_sys_sendmmsg(word cancel, word fd, word batch, word count, word flags)
{
    return transfer_batch(cancel, true, fd, batch, count, flags, 0);
}

int32_t pexe_sys_recvmmsg_time64(word cancel, word fd, word batch, word count, word flags,
                                 word timeout)
{
    return transfer_batch(cancel, false, fd, batch, count, flags, timeout);
}
