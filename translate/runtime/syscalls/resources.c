/* Resource limits and usage statistics. */
#include "translate/runtime/syscalls/resources.h"

#include "translate/runtime/memory/address_space.h"
#include "translate/runtime/syscalls/constants.h"

void store_usage(word address, const struct rusage *native)
{
    COPY_FIELDS(rusage, (struct portable_rusage *)to_pointer(address), native);
}

int32_t pexe_sys_getrusage(word who, word usage)
{
    struct rusage native = {0};
    long result = KERNEL(__NR_getrusage, (int32_t)who, &native);
    if (result == 0 && usage)
        store_usage(usage, &native);
    return usage ? (int32_t)result : -PORTABLE_EFAULT;
}

/* Every result is a count of ticks, even one that looks like an error. */
int32_t pexe_sys_times(word address)
{
    struct tms native = {0};
    long ticks = ENTER_KERNEL(0, __NR_times, &native);
    if (address)
        COPY_FIELDS(tms, (struct portable_tms *)to_pointer(address), &native);
    return (int32_t)ticks;
}

int32_t pexe_sys_prlimit64(word pid, word resource, word new, word old)
{
    static const constant_pair resources[] = {PAIR(RLIMIT_NOFILE) PAIR(RLIMIT_AS) PAIR(RLIMIT_RSS)
                                                  PAIR(RLIMIT_NPROC) PAIR(RLIMIT_MEMLOCK)};
    struct rlimit64 limit = {};
    const void *native_new = to_pointer(new);
    /* On MIPS, RLIM_INFINITY is 2^31 - 1, and the kernel would order larger limits above it. */
    if (RLIM_INFINITY < UINT32_MAX && new) {
        copy_bytes(&limit, native_new, sizeof limit);
        if (limit.rlim_cur > limit.rlim_max)
            return -PORTABLE_EINVAL;
        limit.rlim_cur = limit.rlim_cur < RLIM_INFINITY ? limit.rlim_cur : RLIM64_INFINITY;
        limit.rlim_max = limit.rlim_max < RLIM_INFINITY ? limit.rlim_max : RLIM64_INFINITY;
        native_new = &limit;
    }
    long result = KERNEL(__NR_prlimit64, pid, CONVERT_CONSTANT(resource, resources, TO_NATIVE),
                         native_new, old);
    if (IS_64_BIT && result == 0 && new && resource == PORTABLE_RLIMIT_STACK
        && KERNEL(__NR_prlimit64, 0, RLIMIT_STACK, 0, &limit) == 0)
        grow_main_stack(limit.rlim_cur);
    return (int32_t)result;
}

int32_t pexe_sys_sysinfo(word address)
{
    struct sysinfo native = {0};
    long result = KERNEL(__NR_sysinfo, &native);
    if (result < 0 || !address)
        return result < 0 ? (int32_t)result : -PORTABLE_EFAULT;
    /* Larger units, until the amounts fit in words. */
    __kernel_ulong_t *amounts[] = {&native.totalram,  &native.freeram,   &native.sharedram,
                                   &native.bufferram, &native.totalswap, &native.freeswap,
                                   &native.totalhigh, &native.freehigh};
    for (; ((uint64_t)native.totalram + native.totalswap) >> 32; native.mem_unit *= 2)
        for (size_t i = 0; i < COUNT_OF(amounts); i++)
            *amounts[i] /= 2;
    COPY_FIELDS(sysinfo, (struct portable_sysinfo *)to_pointer(address), &native);
    return 0;
}
