#include "finalize/resource_limits.h"

#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "support/base/diagnostic.h"
#include "support/os/temporary.h"

/* AddressSanitizer maps terabytes, which count as data. */
#ifdef __SANITIZE_ADDRESS__
constexpr bool HAS_SHADOW_MEMORY = true;
#else
constexpr bool HAS_SHADOW_MEMORY = false;
#endif

static const char *reported_name = "the input";
static rlim_t cpu_seconds; /* A copy, since the kernel raises the soft limit with each SIGXCPU. */

static struct rlimit get_limit(int resource)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    return limit;
}

[[noreturn]] static void fail_past_limit(const char *resource, uintmax_t limit, const char *unit)
{
    report_error("%s: it needs more %s than the limit of %ju %s", reported_name, resource, limit,
                 unit);
    remove_temporary_files();
    _exit(EXIT_BAD_INPUT);
}

void fail_out_of_memory(void)
{
    rlim_t data_limit = get_limit(RLIMIT_DATA).rlim_cur,
           space_limit = get_limit(RLIMIT_AS).rlim_cur;
    if (space_limit < data_limit)
        fail_past_limit("memory", space_limit >> 20, "MiB of address space");
    fail_past_limit("memory", data_limit >> 20, "MiB");
}

static void handle_cpu_limit(int)
{
    fail_past_limit("CPU time", cpu_seconds, "seconds");
}

void watch_cpu_limit(void)
{
    cpu_seconds = get_limit(RLIMIT_CPU).rlim_cur;
    const struct sigaction action = {.sa_handler = handle_cpu_limit};
    sigaction(SIGXCPU, &action, nullptr);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXCPU);
    sigaddset(&signals, SIGPROF);
    sigprocmask(SIG_UNBLOCK, &signals, nullptr);

    /* At the hard limit the kernel sends SIGKILL, not SIGXCPU, so a timer expires just before it.
     * The kernel compares the limit with a clock that it samples at each tick, as ITIMER_PROF does;
     * the clocks of timer_create are exact, and can lag that one on a loaded machine. */
    constexpr long MARGIN_MICROSECONDS = 150'000;
    rlim_t hard_limit = get_limit(RLIMIT_CPU).rlim_max;
    if (hard_limit > INT32_MAX)
        return;
    int64_t remaining = (int64_t)hard_limit * CLOCKS_PER_SEC - clock() - MARGIN_MICROSECONDS;
    if (remaining <= 0)
        handle_cpu_limit(SIGXCPU);
    sigaction(SIGPROF, &action, nullptr);
    setitimer(
        ITIMER_PROF,
        &(struct itimerval){.it_value = {remaining / CLOCKS_PER_SEC, remaining % CLOCKS_PER_SEC}},
        nullptr);
}

static void set_default_limit(int resource, rlim_t default_limit)
{
    struct rlimit limit = get_limit(resource);
    if (limit.rlim_cur == RLIM_INFINITY)
        setrlimit(resource, &(struct rlimit){default_limit, limit.rlim_max});
}

void set_default_limits(const char *input_name, size_t input_size)
{
    enum { BASE_MIB = 4096, MIB_PER_MIB = 100, BASE_SECONDS = 600, SECONDS_PER_MIB = 60 };
    rlim_t mebibytes = input_size >> 20;
    reported_name = input_name;
    set_default_limit(RLIMIT_CPU, BASE_SECONDS + SECONDS_PER_MIB * mebibytes);
    cpu_seconds = get_limit(RLIMIT_CPU).rlim_cur;
    if (!HAS_SHADOW_MEMORY)
        set_default_limit(RLIMIT_DATA, (BASE_MIB + MIB_PER_MIB * mebibytes) << 20);
}
