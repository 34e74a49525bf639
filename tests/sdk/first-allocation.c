/* A process forks while its threads allocate, and register a destructor, for the first time. */
#include <assert.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 1000, THREAD_COUNT = 3, TIMEOUT_SECONDS = 60 };

int __cxa_thread_atexit(void (*function)(void *), void *object, void *module);

static pthread_barrier_t start;

static void allocate(void)
{
    assert(__cxa_thread_atexit(free, malloc(1), NULL) == 0);
}

static void *allocate_at_start(void *unused)
{
    pthread_barrier_wait(&start);
    allocate();
    return unused;
}

static void run_in_child(void (*function)(void))
{
    pid_t child = fork();
    if (child == 0) {
        alarm(TIMEOUT_SECONDS);
        function();
        _exit(0);
    }
    int status;
    assert(waitpid(child, &status, 0) == child && status == 0);
}

static void race(void)
{
    pthread_t threads[THREAD_COUNT];
    pthread_barrier_init(&start, NULL, THREAD_COUNT + 1);
    for (int i = 0; i < THREAD_COUNT; i++)
        assert(pthread_create(&threads[i], NULL, allocate_at_start, NULL) == 0);
    pthread_barrier_wait(&start);
    run_in_child(allocate);
    for (int i = 0; i < THREAD_COUNT; i++)
        assert(pthread_join(threads[i], NULL) == 0);
}

int main(void)
{
    for (int i = 0; i < PROCESSES; i++)
        run_in_child(race);

    /* Making a key takes a lock that fork holds, so libc makes none for itself. */
    race();
    pthread_key_t key;
    for (int i = 0; i < PTHREAD_KEYS_MAX; i++)
        assert(pthread_key_create(&key, NULL) == 0);
    puts("ok");
}
