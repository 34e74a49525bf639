/* Opening, reading and writing: flags, 64-bit offsets and vectors of buffers. */
#include "translate/runtime/syscalls/files.h"

#include "translate/runtime/syscalls/constants.h"
#include "translate/runtime/syscalls/signal_info.h"

int32_t pexe_sys_openat(word cancel, word directory_fd, word path, word flags, word mode)
{
    return (int32_t)KERNEL_OR_CANCEL(cancel, __NR_openat, (int32_t)directory_fd, path,
                                     to_native_open_flags(flags) | O_LARGEFILE, mode);
}

int32_t pexe_sys_openat2(word directory_fd, word path, word address, word size)
{
    constexpr word known_size = offsetof(struct open_how, resolve) + sizeof(uint64_t),
                   max_size = 4096;
    const char *given = to_pointer(address);
    if (!given || size < known_size)
        return given ? -PORTABLE_EINVAL : -PORTABLE_EFAULT;
    for (word at = known_size; at < size; at++)
        if (size > max_size || given[at])
            return -PORTABLE_E2BIG;
    struct open_how how = {0};
    copy_bytes(&how, given, known_size);
    how.flags = how.flags >> 32 << 32 | to_native_open_flags((word)how.flags);
    if (!(how.flags & O_PATH))
        how.flags |= O_LARGEFILE;
    return (int32_t)KERNEL(__NR_openat2, (int32_t)directory_fd, path, &how, known_size);
}

int32_t pexe_sys_open_by_handle_at(word mount, word handle, word flags)
{
    return (int32_t)KERNEL(__NR_open_by_handle_at, mount, handle,
                           to_native_open_flags(flags) | O_LARGEFILE);
}

int32_t pexe_sys_dup3(word old, word new, word flags)
{
    return (int32_t)KERNEL(__NR_dup3, old, new, to_native_open_flags(flags));
}

#define WITH_OPEN_FLAGS_SECOND(name)                                                               \
    int32_t pexe_sys_##name(word first, word flags)                                                \
    {                                                                                              \
        return (int32_t)KERNEL(__NR_##name, first, to_native_open_flags(flags));                   \
    }
WITH_OPEN_FLAGS_SECOND(pipe2)
WITH_OPEN_FLAGS_SECOND(eventfd2)
WITH_OPEN_FLAGS_SECOND(pidfd_open)
WITH_OPEN_FLAGS_SECOND(fanotify_init)
WITH_OPEN_FLAGS_SECOND(delete_module)

int32_t pexe_sys_inotify_init1(word flags)
{
    return (int32_t)KERNEL(__NR_inotify_init1, to_native_open_flags(flags));
}

int32_t pexe_sys_fanotify_mark(word fd, word flags, word low, word high, word directory_fd,
                               word path)
{
    return (int32_t)KERNEL(__NR_fanotify_mark, fd, flags, WIDE(low, high), directory_fd, path);
}

int32_t pexe_sys_fcntl64(word cancel, word fd, word command, word argument)
{
    switch (command) {
    case PORTABLE_F_SETFL: argument = to_native_open_flags(argument); break;
    case PORTABLE_F_SETSIG: argument = convert_signal(argument, TO_NATIVE); break;
    case PORTABLE_F_SETOWN: command = F_SETOWN; break;
    /* A process group is negative, and is not an error number to convert. */
    case PORTABLE_F_GETOWN: return (int32_t)ENTER_KERNEL(cancel, __NR_fcntl, fd, F_GETOWN);
    /* struct flock64 has one layout everywhere. */
    case PORTABLE_F_GETLK64: command = BY_WIDTH(F_GETLK, F_GETLK64); break;
    case PORTABLE_F_SETLK64: command = BY_WIDTH(F_SETLK, F_SETLK64); break;
    case PORTABLE_F_SETLKW64: command = BY_WIDTH(F_SETLKW, F_SETLKW64); break;
    case F_DUPFD:
    case F_GETFD:
    case F_SETFD:
    case F_GETFL:
    case F_GETSIG:
    case F_SETOWN_EX:
    case F_GETOWN_EX:
    case F_OFD_GETLK ... F_OFD_SETLKW:
    case F_SETLEASE ... F_SET_FILE_RW_HINT: break;
    default: return reject_request(fd, PORTABLE_EINVAL);
    }
    long result =
        KERNEL_OR_CANCEL(cancel, BY_WIDTH(__NR_fcntl, __NR_fcntl64), fd, command, argument);
    if (result >= 0 && command == F_GETFL)
        return (int32_t)to_portable_open_flags(result);
    if (result >= 0 && command == F_GETSIG)
        return (int32_t)convert_signal(result, TO_PORTABLE);
    return (int32_t)result;
}

int32_t pexe_sys__llseek(word fd, word high, word low, word result_address, word whence)
{
#if IS_64_BIT
    long offset = KERNEL(__NR_lseek, fd, WIDE(low, high), whence);
    if (is_error(offset))
        return (int32_t)offset;
    if (!result_address)
        return -PORTABLE_EFAULT;
    copy_bytes(to_pointer(result_address), &offset, sizeof offset);
    return 0;
#else
    return KERNEL(__NR__llseek, fd, high, low, result_address, whence);
#endif
}

int32_t pexe_sys_truncate64(word path, word low, word high)
{
    return (int32_t)KERNEL(BY_WIDTH(__NR_truncate, __NR_truncate64), path,
                           WIDE_AFTER_ODD(low, high));
}

int32_t pexe_sys_ftruncate64(word fd, word low, word high)
{
    return (int32_t)KERNEL(BY_WIDTH(__NR_ftruncate, __NR_ftruncate64), fd,
                           WIDE_AFTER_ODD(low, high));
}

int32_t pexe_sys_fallocate(word fd, word mode, word low, word high, word size_low, word size_high)
{
    return (int32_t)KERNEL(__NR_fallocate, fd, mode, WIDE(low, high), WIDE(size_low, size_high));
}

int32_t pexe_sys_readahead(word fd, word low, word high, word size)
{
    return (int32_t)KERNEL(__NR_readahead, fd, WIDE_AFTER_ODD(low, high), size);
}

/* These two would need seven registers on ARM, which has forms with the last argument second. */
#ifdef __NR_arm_fadvise64_64
#define ON_RANGE(usual, reordered)                                                                 \
    KERNEL(reordered, fd, last, WIDE(low, high), WIDE(size_low, size_high))
#else
#define ON_RANGE(usual, reordered)                                                                 \
    KERNEL(usual, fd, WIDE_AFTER_ODD(low, high), WIDE(size_low, size_high), last)
#endif

int32_t pexe_sys_fadvise64_64(word fd, word low, word high, word size_low, word size_high,
                              word last)
{
    return (int32_t)ON_RANGE(__NR_fadvise64, __NR_arm_fadvise64_64);
}

int32_t pexe_sys_sync_file_range(word fd, word low, word high, word size_low, word size_high,
                                 word last)
{
    return (int32_t)ON_RANGE(__NR_sync_file_range, __NR_arm_sync_file_range);
}

int32_t pexe_sys_read(word cancel, word fd, word buffer, word size)
{
    long result = KERNEL_OR_CANCEL(cancel, __NR_read, fd, buffer, size);
    convert_signalfd_records(fd, &(struct portable_iovec){buffer, size}, result);
    return (int32_t)result;
}

int32_t pexe_sys_pread64(word cancel, word fd, word buffer, word size, word low, word high)
{
    return (int32_t)KERNEL_OR_CANCEL(cancel, __NR_pread64, fd, buffer, size,
                                     WIDE_AFTER_ODD(low, high));
}

int32_t pexe_sys_pwrite64(word cancel, word fd, word buffer, word size, word low, word high)
{
    return (int32_t)KERNEL_OR_CANCEL(cancel, __NR_pwrite64, fd, buffer, size,
                                     WIDE_AFTER_ODD(low, high));
}

struct iovec *to_native_iovecs(void *scratch, word address, word count)
{
    const struct portable_iovec *portable = to_pointer(address);
    struct iovec *native = scratch;
    if (!IS_64_BIT || !portable || count > UIO_MAXIOV)
        return to_pointer(address);
    /* A length that is negative as an ssize_t stays so, and the kernel rejects it. */
#pragma clang loop vectorize(disable) unroll(disable)
    for (word i = 0; native && i < count; i++)
        native[i] = (struct iovec){to_pointer(portable[i].iov_base), (int32_t)portable[i].iov_len};
    return native;
}

/* The kernel takes an offset as two longs, of which a 64-bit one uses only the first. */
static int32_t transfer_iovecs(word cancel, long number, word fd, word buffers, word count,
                               uint64_t offset, word flags)
{
    SCRATCH(scratch, get_native_iovecs_size(count));
    return (int32_t)KERNEL_OR_CANCEL(cancel, number, fd,
                                     to_native_iovecs(scratch.data, buffers, count), count, offset,
                                     IS_64_BIT ? 0 : offset >> 32, flags);
}

int32_t pexe_sys_readv(word cancel, word fd, word buffers, word count)
{
    int32_t result = transfer_iovecs(cancel, __NR_readv, fd, buffers, count, 0, 0);
    convert_signalfd_records(fd, to_pointer(buffers), result);
    return result;
}

int32_t pexe_sys_writev(word cancel, word fd, word buffers, word count)
{
    return transfer_iovecs(cancel, __NR_writev, fd, buffers, count, 0, 0);
}

int32_t pexe_sys_preadv(word cancel, word fd, word buffers, word count, word low, word high)
{
    return transfer_iovecs(cancel, __NR_preadv, fd, buffers, count, (uint64_t)high << 32 | low, 0);
}

int32_t pexe_sys_pwritev(word cancel, word fd, word buffers, word count, word low, word high)
{
    return transfer_iovecs(cancel, __NR_pwritev, fd, buffers, count, (uint64_t)high << 32 | low, 0);
}

int32_t pexe_sys_preadv2(word cancel, word fd, word buffers, word count, word low, word high,
                         word flags)
{
    int32_t result = transfer_iovecs(cancel, __NR_preadv2, fd, buffers, count,
                                     (uint64_t)high << 32 | low, flags);
    convert_signalfd_records(fd, to_pointer(buffers), result);
    return result;
}

int32_t pexe_sys_pwritev2(word cancel, word fd, word buffers, word count, word low, word high,
                          word flags)
{
    return transfer_iovecs(cancel, __NR_pwritev2, fd, buffers, count, (uint64_t)high << 32 | low,
                           flags);
}

int32_t pexe_sys_vmsplice(word fd, word buffers, word count, word flags)
{
    return transfer_iovecs(0, __NR_vmsplice, fd, buffers, count, flags, 0);
}

static int32_t transfer_between_processes(long number, word pid, word local, word local_count,
                                          word remote, word remote_count, word flags)
{
    SCRATCH(local_scratch, get_native_iovecs_size(local_count));
    SCRATCH(remote_scratch, get_native_iovecs_size(remote_count));
    return (int32_t)KERNEL(number, pid, to_native_iovecs(local_scratch.data, local, local_count),
                           local_count, to_native_iovecs(remote_scratch.data, remote, remote_count),
                           remote_count, flags);
}

int32_t pexe_sys_process_vm_readv(WORDS_6)
{
    return transfer_between_processes(__NR_process_vm_readv, PASS_WORDS_6);
}

int32_t pexe_sys_process_vm_writev(WORDS_6)
{
    return transfer_between_processes(__NR_process_vm_writev, PASS_WORDS_6);
}
