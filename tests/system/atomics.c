/* 64-bit atomic operations, which the MIPS runtime emulates with locks. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "check.h"

/* Both halves change with each step. */
static const uint64_t step = 0x100000001;
static _Atomic uint64_t total;
static atomic_uint handler_steps;

static void step_in_handler(int number)
{
    (void)number;
    total += step;
    handler_steps++;
}

static void *step_many_times(void *count)
{
    for (uintptr_t i = 0; i < (uintptr_t)count; i++)
        EQUAL((total += step) % step, 0);
    return NULL;
}

static void step_in_child(void)
{
    step_many_times((void *)1);
}

CHECK(wide_atomics_under_signals_and_fork)
{
    enum { STEPS = 100000 };
    pthread_t thread;
    signal(SIGALRM, step_in_handler);
    OK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL));
    EQUAL(pthread_create(&thread, NULL, step_many_times, (void *)STEPS), 0);
    for (int i = 0; i < 4; i++) {
        step_many_times((void *)(STEPS / 4));
        EQUAL(run_in_child(step_in_child), 0);
    }
    EQUAL(pthread_join(thread, NULL), 0);
    signal(SIGALRM, SIG_IGN);
    EQUAL(total, step * (2 * STEPS + handler_steps));
}

static void *step_for_ever(void *unused)
{
    for (;;)
        total += step;
    return unused;
}

static int step_in_clone(void *stack)
{
    alarm(10);
    total += step;
    return (uintptr_t)&stack - (uintptr_t)stack < SIGSTKSZ ? 7 : 1;
}

CHECK(wide_atomics_under_clone)
{
    pthread_t thread;
    char *stack = map_private(SIGSTKSZ);
    EQUAL(pthread_create(&thread, NULL, step_for_ever, NULL), 0);
    while (!total)
        sched_yield();
    for (int i = 0; i < 8; i++)
        EQUAL(wait_for_child(OK(clone(step_in_clone, stack + SIGSTKSZ, SIGCHLD, stack))), 7 << 8);
}

static void *send_signal_pairs(void *thread)
{
    for (int i = 0; i < 300; i++) {
        unsigned expected_steps = handler_steps + 2;
        EQUAL(pthread_kill(*(pthread_t *)thread, SIGUSR1), 0);
        EQUAL(pthread_kill(*(pthread_t *)thread, SIGUSR2), 0);
        while (handler_steps != expected_steps)
            usleep(100);
    }
    return NULL;
}

/* With two signals pending, the second handler runs before the first has started. */
CHECK(wide_atomics_under_nested_signals)
{
    pthread_t thread;
    alarm(60);
    signal(SIGUSR1, step_in_handler);
    signal(SIGUSR2, step_in_handler);
    EQUAL(pthread_create(&thread, NULL, step_for_ever, NULL), 0);
    send_signal_pairs(&thread);
    EQUAL(total % step, 0);
}

/* The child sleeps between steps, so that even on one CPU it interrupts the parent's operations.
 * The second object is set when the child has finished. */
static void step_in_two_processes(_Atomic uint64_t *parent_view, _Atomic uint64_t *child_view)
{
    enum { CHILD_STEP_COUNT = 500 };
    pid_t child = OK(fork());
    if (child == 0) {
        for (int i = 0; i < CHILD_STEP_COUNT; i++) {
            usleep(50);
            child_view[0] += step;
        }
        child_view[1] = true;
        _exit(0);
    }
    uint64_t step_count = CHILD_STEP_COUNT;
    for (; !parent_view[1]; step_count++)
        parent_view[0] += step;
    EQUAL(wait_for_child(child), 0);
    EQUAL(parent_view[0], step * step_count);
}

static _Atomic uint64_t *map_shared(int file)
{
    int flags = MAP_SHARED | (file < 0 ? MAP_ANONYMOUS : 0);
    void *area = mmap(NULL, 4096, PROT_READ | PROT_WRITE, flags, file, 0);
    TRUE(area != MAP_FAILED);
    return area;
}

CHECK(wide_atomics_between_processes)
{
    _Atomic uint64_t *anonymous = map_shared(-1);
    step_in_two_processes(anonymous, anonymous);

    int file = create_temporary_file();
    OK(ftruncate(file, 4096));
    _Atomic uint64_t *moved =
        mremap(map_shared(file), 4096, 4096, MREMAP_MAYMOVE | MREMAP_FIXED, map_private(4096));
    step_in_two_processes(map_shared(file) + 3, moved + 3);

    int segment = OK(shmget(IPC_PRIVATE, 4096, 0600));
    _Atomic uint64_t *first = shmat(segment, NULL, 0), *second = shmat(segment, NULL, 0);
    OK(shmctl(segment, IPC_RMID, NULL));
    step_in_two_processes(first, second);
}

CHECK(wide_atomics_after_a_killed_process)
{
    _Atomic uint64_t *counter = map_shared(-1);
    alarm(60);
    for (int i = 0; i < 10; i++) {
        uint64_t start = ++*counter;
        pid_t child = OK(fork());
        while (child == 0)
            ++*counter;
        while (*counter == start)
            usleep(100);
        OK(kill(child, SIGKILL));
        EQUAL(WTERMSIG(wait_for_child(child)), SIGKILL);
    }
}

static void make_writable(int number, siginfo_t *info, void *context)
{
    (void)context;
    OK(mprotect(info->si_addr, 1, PROT_READ | PROT_WRITE));
    step_in_handler(number);
}

CHECK(wide_atomics_on_read_only_pages)
{
    _Atomic uint64_t *counters[] = {map_shared(-1), (void *)map_private(1)};
    OK(sigaction(SIGSEGV,
                 &(struct sigaction){.sa_sigaction = make_writable, .sa_flags = SA_SIGINFO}, NULL));
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        *counters[i] = step;
        OK(mprotect((void *)counters[i], 1, PROT_READ));
        EQUAL(*counters[i], step);
        EQUAL(handler_steps, i);
        EQUAL(*counters[i] += step, 2 * step);
        EQUAL(handler_steps, i + 1);
    }
}
