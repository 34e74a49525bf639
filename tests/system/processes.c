#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <time.h>

#include "check.h"

CHECK(child_states)
{
    int status;
    siginfo_t info;
    pid_t child = OK(fork());
    while (child == 0)
        pause();
    EQUAL(waitpid(child, &status, WNOHANG), 0);
    OK(kill(child, SIGSTOP));
    EQUAL(waitpid(0, &status, WUNTRACED), child);
    EQUAL(WIFSTOPPED(status) ? WSTOPSIG(status) : 0, SIGSTOP);
    OK(kill(child, SIGCONT));
    EQUAL(waitpid(-1, &status, WCONTINUED), child);
    TRUE(WIFCONTINUED(status));
    OK(kill(child, SIGUSR2));
    OK(waitid(P_PID, child, &info, WEXITED));
    EQUAL(info.si_signo, SIGCHLD);
    EQUAL(info.si_code, CLD_KILLED);
    EQUAL(info.si_status, SIGUSR2);
    FAILS(wait(&status), ECHILD);
}

CHECK(vfork_and_exec)
{
    volatile int kept = 1234;
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execle("/bin/sh", "sh", "-c", "exit $CODE", (char *)NULL, (char *[]){"CODE=10", NULL});
        _exit(127);
    }
    EQUAL(wait_for_child(child), 10 << 8);
    EQUAL(kept, 1234);
    FAILS(execl("/nonexistent", "", (char *)NULL), ENOENT);
}

static long count_mapped_pages(void)
{
    char text[64] = "";
    int file = OK(open("/proc/self/statm", O_RDONLY));
    OK(read(file, text, sizeof text - 1));
    close(file);
    return strtol(text, NULL, 10);
}

CHECK(spawning_with_many_arguments)
{
    static char *arguments[20003 + 1] = {"sh", "-c", "test $# = 19999"};
    for (size_t i = 3; i + 1 < COUNT_OF(arguments); i++)
        arguments[i] = "x";
    long before = 0;
    for (int i = 0; i < 4; i++) {
        pid_t child;
        EQUAL(posix_spawnp(&child, "sh", NULL, NULL, arguments, environ), 0);
        EQUAL(wait_for_child(child), 0);
        if (i == 1)
            before = count_mapped_pages();
    }
    TRUE(count_mapped_pages() - before < 39);
}

CHECK(failed_spawn)
{
    pid_t child;
    static char path[4000];
    for (size_t i = 0; i + 1 < sizeof path; i++)
        path[i] = i % 100 == 99 ? ':' : 'x';
    OK(setenv("PATH", path, true));
    EQUAL(posix_spawnp(&child, "missing", NULL, NULL, (char *[]){"missing", NULL}, environ),
          ENOENT);
}

CHECK(resource_limits)
{
    OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){20, 20}));
    FAILS(dup2(0, 20), EBADF);
    struct rlimit processes;
    OK(getrlimit(RLIMIT_NPROC, &processes));
    processes.rlim_max = processes.rlim_cur = processes.rlim_cur - 1;
    OK(setrlimit(RLIMIT_NPROC, &processes));
    OK(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){1024, 1024}));
    EQUAL(system("test $(ulimit -n) = 20 && test $(ulimit -l) = 1"), 0);
}

/* Since Linux 6.2 the resident size is a per-CPU counter that is read without its pending batches,
 * of 32 pages or more each. A process with fewer pages can have a ru_maxrss of 0. */
enum { TOUCHED_PAGE_COUNT = 1024 };

static void touch_pages(void)
{
    size_t page = getpagesize();
    volatile char *area = map_private(TOUCHED_PAGE_COUNT * page);
    for (size_t i = 0; i < TOUCHED_PAGE_COUNT; i++)
        area[i * page] = 1;
}

static void consume_cpu_time(void)
{
    touch_pages();
    while (clock() < CLOCKS_PER_SEC / 30)
        continue;
}

CHECK(resource_usage)
{
    struct rusage usage;
    struct tms ticks;
    struct sysinfo system;
    EQUAL(run_in_child(consume_cpu_time), 0);
    OK(getrusage(RUSAGE_CHILDREN, &usage));
    long long used = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000LL
        + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
    TRUE(used >= 20000 && used < 10000000 && usage.ru_maxrss > 0);
    times(&ticks);
    TRUE(ticks.tms_cutime + ticks.tms_cstime >= 1 && ticks.tms_cutime < 1000);
    OK(sysinfo(&system));
    TRUE(system.uptime > 0 && system.procs > 0);
}

CHECK(memory_size)
{
    struct sysinfo system;
    char line[64] = "";
    OK(sysinfo(&system));
    OK(read(OK(open("/proc/meminfo", O_RDONLY)), line, sizeof line - 1));
    EQUAL((long long)system.totalram * system.mem_unit / 1024,
          strtoll(line + strlen("MemTotal:"), NULL, 10));
}

CHECK(usage_of_one_child)
{
    struct rusage usage = {0};
    pid_t child = OK(fork());
    if (child == 0) {
        touch_pages();
        _exit(0);
    }
    EQUAL(wait4(child, NULL, 0, &usage), child);
    TRUE(usage.ru_maxrss >= TOUCHED_PAGE_COUNT / 2 * (getpagesize() / 1024));
}

CHECK(process_settings)
{
    char name[16];
    int signal_number = 0;
    OK(prctl(PR_SET_NAME, "renamed"));
    OK(prctl(PR_GET_NAME, name));
    EQUAL_STRINGS(name, "renamed");
    OK(prctl(PR_SET_PDEATHSIG, SIGUSR1));
    OK(prctl(PR_GET_PDEATHSIG, &signal_number));
    EQUAL(signal_number, SIGUSR1);
    EQUAL(sched_getscheduler(0), SCHED_OTHER);
    EQUAL(getauxval(AT_UID), getuid());
    TRUE(getauxval(AT_RANDOM) && strstr((char *)getauxval(AT_EXECFN), "checks"));

    cpu_set_t all, first = {0};
    OK(sched_getaffinity(0, sizeof all, &all));
    TRUE(CPU_ISSET(OK(sched_getcpu()), &all));
    CPU_SET(sched_getcpu(), &first);
    OK(sched_setaffinity(0, sizeof first, &first));
    OK(sched_getaffinity(0, sizeof all - sizeof(long), &all));
    EQUAL(CPU_COUNT(&all), 1);
}
