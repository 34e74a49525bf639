#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#include "check.h"

static sem_t done;
static pthread_key_t key;
static _Thread_local int initialised = 5, zeroed;

static void *dirty_own_data(void *unused)
{
    EQUAL(initialised++ * 10 + zeroed++, 50);
    TRUE(!pthread_getspecific(key));
    EQUAL(pthread_setspecific(key, &key), 0);
    OK(sem_post(&done));
    return unused;
}

/* The large stacks are not kept for reuse, and together would not fit in the address space. */
CHECK(threads_start_afresh)
{
    const size_t sizes[] = {PTHREAD_STACK_MIN, 1 << 20, 1 << 20, limit_to_memory(100 << 20)};
    OK(sem_init(&done, 0, 0));
    EQUAL(pthread_key_create(&key, NULL), 0);
    for (size_t i = 0; i < 400; i++) {
        pthread_t thread;
        pthread_attr_t attributes;
        bool is_detached = i / COUNT_OF(sizes) % 2;
        pthread_attr_init(&attributes);
        EQUAL(pthread_attr_setstacksize(&attributes, sizes[i % COUNT_OF(sizes)]), 0);
        if (is_detached)
            pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
        EQUAL(pthread_create(&thread, &attributes, dirty_own_data, NULL), 0);
        OK(sem_wait(&done));
        if (!is_detached)
            EQUAL(pthread_join(thread, NULL), 0);
    }
}

static atomic_int cleanups;

static void count_cleanup(void *unused)
{
    (void)unused;
    cleanups++;
}

static void *wait_for_ever(void *how)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_cleanup_push(count_cleanup, NULL);
    switch ((uintptr_t)how) {
    case 0: poll(NULL, 0, -1); break;
    case 1: sleep(1000); break;
    case 2: sem_wait(&done); break;
    case 3: pause(); break;
    case 4:
        pthread_mutex_init(&mutex, NULL);
        pthread_mutex_lock(&mutex);
        pthread_cond_wait(&condition, &mutex);
        break;
    default:
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
        while (cleanups >= 0)
            continue;
    }
    pthread_cleanup_pop(false);
    return NULL;
}

CHECK(cancellation_points)
{
    enum { WAYS = 6, ROUNDS = 3 * WAYS };
    OK(sem_init(&done, 0, 0));
    for (uintptr_t i = 0; i < ROUNDS; i++) {
        pthread_t thread;
        void *result;
        EQUAL(pthread_create(&thread, NULL, wait_for_ever, (void *)(i % WAYS)), 0);
        if (i >= WAYS)
            usleep(i < 2 * WAYS ? 50 : 5000);
        EQUAL(pthread_cancel(thread), 0);
        EQUAL(pthread_join(thread, &result), 0);
        TRUE(result == PTHREAD_CANCELED);
    }
    EQUAL(cleanups, ROUNDS);
}

static struct shared {
    pthread_mutex_t mutexes[3];
    pthread_cond_t changed;
    int turn;
} *shared;

static void share_mutexes(int robustness, int type)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    EQUAL(pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED), 0);
    EQUAL(pthread_mutexattr_setrobust(&attributes, robustness), 0);
    EQUAL(pthread_mutexattr_settype(&attributes, type), 0);
    for (size_t i = 0; i < COUNT_OF(shared->mutexes); i++)
        EQUAL(pthread_mutex_init(&shared->mutexes[i], &attributes), 0);
}

CHECK(locks_between_processes)
{
    pthread_condattr_t attributes;
    share_mutexes(PTHREAD_MUTEX_STALLED, PTHREAD_MUTEX_ERRORCHECK);
    pthread_condattr_init(&attributes);
    pthread_condattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    EQUAL(pthread_cond_init(&shared->changed, &attributes), 0);
    pid_t child = OK(fork());
    EQUAL(pthread_mutex_lock(shared->mutexes), 0);
    for (int turn = !child; turn < 100; turn += 2) {
        while (shared->turn != turn)
            EQUAL(pthread_cond_wait(&shared->changed, shared->mutexes), 0);
        shared->turn++;
        pthread_cond_signal(&shared->changed);
    }
    EQUAL(pthread_mutex_unlock(shared->mutexes), 0);
    if (child == 0)
        _exit(0);
    EQUAL(wait_for_child(child), 0);
    EQUAL(shared->turn, 100);
}

static void die_holding_two(void)
{
    for (size_t i = 0; i < COUNT_OF(shared->mutexes); i++)
        EQUAL(pthread_mutex_lock(&shared->mutexes[i]), 0);
    EQUAL(pthread_mutex_lock(&shared->mutexes[2]), 0);
    EQUAL(pthread_mutex_unlock(&shared->mutexes[1]), 0);
    raise(SIGKILL);
}

static void *exit_holding_one(void *unused)
{
    EQUAL(pthread_mutex_lock(&shared->mutexes[1]), 0);
    return unused;
}

CHECK(robust_mutexes)
{
    pthread_t thread;
    share_mutexes(PTHREAD_MUTEX_ROBUST, PTHREAD_MUTEX_RECURSIVE);
    EQUAL(WTERMSIG(run_in_child(die_holding_two)), SIGKILL);
    EQUAL(pthread_mutex_trylock(&shared->mutexes[0]), EOWNERDEAD);
    EQUAL(pthread_mutex_trylock(&shared->mutexes[2]), EOWNERDEAD);
    EQUAL(pthread_mutex_consistent(&shared->mutexes[0]), 0);
    EQUAL(pthread_create(&thread, NULL, exit_holding_one, NULL), 0);
    EQUAL(pthread_mutex_unlock(&shared->mutexes[0]), 0);
    EQUAL(pthread_join(thread, NULL), 0);
    EQUAL(pthread_mutex_lock(&shared->mutexes[1]), EOWNERDEAD);
}

CHECK(timed_waits)
{
    struct timespec deadline;
    memset(&deadline, -1, sizeof deadline); /* The padding means nothing. */
    long long start = get_milliseconds();
    deadline.tv_sec = 0;
    deadline.tv_nsec = 15000000;
    OK(nanosleep(&deadline, NULL));
    OK(sem_init(&done, 0, 0));
    OK(clock_gettime(CLOCK_REALTIME, &deadline));
    deadline.tv_sec += (deadline.tv_nsec + 15000000) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + 15000000) % 1000000000;
    FAILS(sem_timedwait(&done, &deadline), ETIMEDOUT);
    TRUE(get_milliseconds() - start >= 29);
    FAILS(nanosleep(&(struct timespec){0, -1}, NULL), EINVAL);
    FAILS(clock_gettime(12345, &deadline), EINVAL);
    OK(clock_getres(CLOCK_MONOTONIC, &deadline));
    TRUE(deadline.tv_sec == 0 && deadline.tv_nsec > 0);
}

static void post_done(union sigval value)
{
    OK(sem_post(value.sival_ptr));
}

CHECK(timer_thread)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = &done};
    event.sigev_notify_function = post_done;
    OK(sem_init(&done, 0, 0));
    OK(timer_create(CLOCK_MONOTONIC, &event, &timer));
    OK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000000}}, NULL));
    OK(sem_wait(&done));
    OK(timer_delete(timer));
}
