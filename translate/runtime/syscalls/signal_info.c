/* siginfo, sigevent and the records that a signalfd returns. */
#include "translate/runtime/syscalls/signal_info.h"

#include "translate/runtime/syscalls/constants.h"

static const constant_pair signal_codes[] = {PAIR(SI_TIMER) PAIR(SI_MESGQ) ASYNCIO_CODES};

enum info_layout { INFO_SENDER, INFO_CHILD, INFO_FAULT, INFO_POLL, INFO_SYSCALL };

/* A timer's fields lie where a sender's do. */
static enum info_layout get_info_layout(const struct portable_siginfo *info)
{
    if (info->si_code == PORTABLE_SI_SIGIO)
        return INFO_POLL;
    if (info->si_code <= PORTABLE_SI_USER || info->si_code >= PORTABLE_SI_KERNEL)
        return INFO_SENDER;
    switch (info->si_signo) {
    case PORTABLE_SIGILL:
    case PORTABLE_SIGTRAP:
    case PORTABLE_SIGBUS:
    case PORTABLE_SIGFPE:
    case PORTABLE_SIGSEGV: return INFO_FAULT;
    case PORTABLE_SIGCHLD: return INFO_CHILD;
    case PORTABLE_SIGSYS: return INFO_SYSCALL;
    default: return INFO_POLL;
    }
}

#define COPY_INFO_FIELD(field) copy_to->field = (typeof(copy_to->field))(uintptr_t)copy_from->field;
#define SENDER_FIELDS(X) X(si_pid) X(si_uid) COPY_INFO_FIELD(si_ptr)
#define CHILD_FIELDS(X) X(si_pid) X(si_uid) X(si_status) X(si_utime) X(si_stime)
#define FAULT_FIELDS(X) COPY_INFO_FIELD(si_addr) X(si_addr_lsb)
#define POLL_FIELDS(X) X(si_band) X(si_fd)
#define SYSCALL_FIELDS(X) COPY_INFO_FIELD(si_call_addr) X(si_syscall) X(si_arch)

#define COPY_DETAILS(layout, to, from)                                                             \
    switch (layout) {                                                                              \
    case INFO_SENDER: COPY_LISTED_FIELDS(SENDER_FIELDS, to, from); break;                          \
    case INFO_CHILD: COPY_LISTED_FIELDS(CHILD_FIELDS, to, from); break;                            \
    case INFO_FAULT: COPY_LISTED_FIELDS(FAULT_FIELDS, to, from); break;                            \
    case INFO_POLL: COPY_LISTED_FIELDS(POLL_FIELDS, to, from); break;                              \
    case INFO_SYSCALL: COPY_LISTED_FIELDS(SYSCALL_FIELDS, to, from); break;                        \
    }

static bool status_is_signal(int portable_signal, int code)
{
    return portable_signal == PORTABLE_SIGCHLD && code > CLD_EXITED && code <= CLD_CONTINUED;
}

/* The higher bits are a ptrace event, or the mark of PTRACE_O_TRACESYSGOOD. */
static int convert_status(int status, enum direction direction)
{
    constexpr int signal_mask = 0x7f;
    return (status & ~signal_mask) | (int)convert_signal(status & signal_mask, direction);
}

void store_signal_info(struct portable_siginfo *portable, const siginfo_t *native)
{
    __builtin_memset(portable, 0, sizeof *portable);
    portable->si_signo = (int)convert_signal(native->si_signo, TO_PORTABLE);
    portable->si_errno = to_portable_error(native->si_errno);
    portable->si_code = (int)CONVERT_CONSTANT(native->si_code, signal_codes, TO_PORTABLE);
    COPY_DETAILS(get_info_layout(portable), portable, native)
    if (status_is_signal(portable->si_signo, portable->si_code))
        portable->si_status = convert_status(native->si_status, TO_PORTABLE);
    if (get_info_layout(portable) == INFO_POLL)
        portable->si_band = (int32_t)to_portable_poll_events(portable->si_band);
}

siginfo_t *to_native_signal_info(siginfo_t *native, word signal, word address)
{
    if (!address)
        return nullptr;
    struct portable_siginfo portable = *(struct portable_siginfo *)to_pointer(address);
    portable.si_signo = (int)signal;
    __builtin_memset(native, 0, sizeof *native);
    native->si_signo = (int)convert_signal(signal, TO_NATIVE);
    native->si_errno = to_native_error(portable.si_errno);
    native->si_code = (int)CONVERT_CONSTANT(portable.si_code, signal_codes, TO_NATIVE);
    COPY_DETAILS(get_info_layout(&portable), native, &portable)
    if (status_is_signal(portable.si_signo, portable.si_code))
        native->si_status = convert_status(portable.si_status, TO_NATIVE);
    if (get_info_layout(&portable) == INFO_POLL)
        native->si_band = (int32_t)to_native_poll_events(portable.si_band);
    return native;
}

struct sigevent *to_native_signal_event(struct sigevent *native, word address)
{
    const struct portable_sigevent *portable = to_pointer(address);
    if (!portable)
        return nullptr;
    *native = (struct sigevent){.sigev_notify = portable->sigev_notify};
    native->sigev_value.sival_ptr = to_pointer(portable->sigev_value.sival_ptr);
    native->sigev_notify_thread_id = portable->sigev_notify_thread_id;
    /* For SIGEV_THREAD the kernel takes a socket here. */
    native->sigev_signo = portable->sigev_notify == SIGEV_THREAD
        ? portable->sigev_signo
        : (int)convert_signal(portable->sigev_signo, TO_NATIVE);
    return native;
}

enum { RECORDS_DIFFER = false OR_DIFFERS(SIGCHLD) OR_DIFFERS(SI_TIMER) };

int32_t pexe_sys_signalfd4(word fd, word mask, word mask_size, word flags)
{
    struct signal_set native;
    if (mask_size != PORTABLE_SET_SIZE)
        return -PORTABLE_EINVAL;
    return (int32_t)KERNEL(__NR_signalfd4, (int32_t)fd, to_native_signal_set(&native, mask),
                           sizeof native, to_native_open_flags(flags));
}

/* Rules out nearly all other data without a system call. */
static bool may_be_signalfd_record(const struct signalfd_siginfo *record)
{
    static const uint8_t zeros[sizeof record->__pad];
    return record->ssi_signo - 1 < SIGNAL_COUNT
        && __builtin_memcmp(record->__pad, zeros, sizeof zeros) == 0;
}

/* Asks the kernel, since a descriptor may be duplicated, inherited or received. Of the other
 * anonymous files, inotify and fanotify can return such data, and only they support FIONREAD. */
static bool is_signalfd(word fd)
{
    struct portable_statfs64 file_system = {};
    int pending_size;
    return pexe_sys_fstatfs64(fd, sizeof file_system, to_address(&file_system)) == 0
        && file_system.f_type == ANON_INODE_FS_MAGIC
        && KERNEL(__NR_ioctl, fd, FIONREAD, &pending_size) < 0;
}

/* Moves bytes between a record and `offset` in the buffers. */
static void move_record(char *record, size_t offset, const struct portable_iovec *buffer,
                        enum direction direction)
{
    for (size_t done = 0; done < sizeof(struct signalfd_siginfo); buffer++) {
        size_t skipped = MIN(offset, buffer->iov_len);
        size_t size = MIN(buffer->iov_len - skipped, sizeof(struct signalfd_siginfo) - done);
        char *fragment = (char *)to_pointer(buffer->iov_base) + skipped;
        if (direction == TO_PORTABLE)
            copy_bytes(fragment, record + done, size);
        else
            copy_bytes(record + done, fragment, size);
        offset -= skipped;
        done += size;
    }
}

void convert_signalfd_records(word fd, const struct portable_iovec *buffers, long size)
{
    struct signalfd_siginfo record;
    if (!RECORDS_DIFFER || size <= 0 || size % sizeof record)
        return;
    for (size_t offset = 0; offset < (size_t)size; offset += sizeof record) {
        move_record((char *)&record, offset, buffers, TO_NATIVE);
        if (offset == 0 && !(may_be_signalfd_record(&record) && is_signalfd(fd)))
            return;
        record.ssi_signo = convert_signal(record.ssi_signo, TO_PORTABLE);
        record.ssi_errno = to_portable_error(record.ssi_errno);
        record.ssi_code = (int)CONVERT_CONSTANT(record.ssi_code, signal_codes, TO_PORTABLE);
        if (status_is_signal((int)record.ssi_signo, record.ssi_code))
            record.ssi_status = convert_status(record.ssi_status, TO_PORTABLE);
        record.ssi_band = to_portable_poll_events(record.ssi_band);
        move_record((char *)&record, offset, buffers, TO_PORTABLE);
    }
}
