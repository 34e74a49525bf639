/* The status of files and file systems. */
#include <stdatomic.h>

#include "translate/runtime/syscalls/timed_call.h"

#define NATIVE_STAT BY_WIDTH(stat, stat64)
#define NATIVE_STATFS BY_WIDTH(statfs, statfs64)

/* The kernel's encoding: the major number's 12 bits sit inside the minor number's 20. */
static word get_major_number(uint64_t device)
{
    return device >> 8 & 0xfff;
}

static word get_minor_number(uint64_t device)
{
    return (device & 0xff) | (device >> 12 & 0xfff00);
}

#define TIMESTAMP(status, field) {(long)(status).field, (word)(status).field##_nsec, 0}

/* For kernels before Linux 4.11. */
static int32_t statx_by_stat(word directory_fd, word path, word flags, struct statx *result)
{
    struct NATIVE_STAT status = {0};
    long error = KERNEL(BY_WIDTH(__NR_newfstatat, __NR_fstatat64), (int32_t)directory_fd, path,
                        &status, flags & ~AT_STATX_SYNC_TYPE);
    if (error || !result)
        return error ? (int32_t)error : -PORTABLE_EFAULT;
    *result = (struct statx){
        .stx_mask = STATX_BASIC_STATS,
        .stx_blksize = status.st_blksize,
        .stx_nlink = status.st_nlink,
        .stx_uid = status.st_uid,
        .stx_gid = status.st_gid,
        .stx_mode = status.st_mode,
        .stx_ino = status.st_ino,
        .stx_size = status.st_size,
        .stx_blocks = status.st_blocks,
        .stx_atime = TIMESTAMP(status, st_atime),
        .stx_ctime = TIMESTAMP(status, st_ctime),
        .stx_mtime = TIMESTAMP(status, st_mtime),
        .stx_rdev_major = get_major_number(status.st_rdev),
        .stx_rdev_minor = get_minor_number(status.st_rdev),
        .stx_dev_major = get_major_number(status.st_dev),
        .stx_dev_minor = get_minor_number(status.st_dev),
    };
    return 0;
}

int32_t pexe_sys_statx(word directory_fd, word path, word flags, word mask, word status)
{
    static atomic_bool is_missing;
    if (!atomic_load_explicit(&is_missing, memory_order_relaxed)) {
        long result = KERNEL(__NR_statx, (int32_t)directory_fd, path, flags, mask, status);
        if (result != -PORTABLE_ENOSYS)
            return (int32_t)result;
        is_missing = true;
    }
    return statx_by_stat(directory_fd, path, flags, to_pointer(status));
}

static int32_t get_file_system_status(long number, word file, word size, word address)
{
    struct portable_statfs64 *portable = to_pointer(address);
    struct NATIVE_STATFS native = {0};
    if (size != sizeof *portable || !portable)
        return portable ? -PORTABLE_EINVAL : -PORTABLE_EFAULT;
    long result =
        IS_64_BIT ? KERNEL(number, file, &native) : KERNEL(number, file, sizeof native, &native);
    if (result == 0)
        COPY_FIELDS(statfs64, portable, &native);
    return (int32_t)result;
}

int32_t pexe_sys_statfs64(word path, word size, word status)
{
    return get_file_system_status(BY_WIDTH(__NR_statfs, __NR_statfs64), path, size, status);
}

int32_t pexe_sys_fstatfs64(word fd, word size, word status)
{
    return get_file_system_status(BY_WIDTH(__NR_fstatfs, __NR_fstatfs64), fd, size, status);
}

int32_t pexe_sys_utimensat_time64(word directory_fd, word path, word times, word flags)
{
    return timed_call(
        0,
        (struct timed_call){TIME_CALL(utimensat), .input = 3, .is_pair = true, .sets_clock = true},
        (long[6]){(int32_t)directory_fd, path, times, flags});
}
