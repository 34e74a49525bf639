#include "retention.h"

#include <sys/param.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <time.h>

#include "syscall.h"

constexpr unsigned PERIOD_SECONDS = 3;
constexpr size_t MAX_RETAINED_SIZE = 64 << 20;
constexpr unsigned MEMORY_SHARE_DIVISOR = 16;

struct retention __retention;

static size_t query_retention_limit(void)
{
    struct sysinfo system = {};
    struct rlimit address_space = {};
    __syscall(SYS_sysinfo, &system);
    __syscall(SYS_prlimit64, 0, RLIMIT_AS, 0, &address_space);
    rlim_t memory_size = MIN((rlim_t)system.totalram * system.mem_unit, address_space.rlim_cur);
    return MIN(memory_size / MEMORY_SHARE_DIVISOR, MAX_RETAINED_SIZE);
}

[[gnu::noinline]] static unsigned get_seconds(void)
{
    struct timespec now = {};
    __syscall(SYS_clock_gettime64, CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec;
}

bool __has_retention_period_ended(void)
{
    unsigned period_start = __retention.period_start;
    return get_seconds() - period_start >= PERIOD_SECONDS;
}

void __update_retention_period(void)
{
    if (!__has_retention_period_ended())
        return;
    __retention.period_start = get_seconds();
    __retention.unmapped_size = 0;
    __retention.size = 0;
}

void __record_mapping(size_t size)
{
    __update_retention_period();
    size_t limit = query_retention_limit();
    size_t remapped_size = MIN(size, __retention.unmapped_size);
    __retention.unmapped_size -= remapped_size;
    __retention.limit = limit;
    __retention.size = MIN(__retention.size + MIN(remapped_size, limit), limit);
}

void __record_unmapping(size_t size)
{
    __update_retention_period();
    __retention.unmapped_size += size;
}
