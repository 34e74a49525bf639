/* Expected: two SCHED_FIFO threads of different priority on one CPU can share a lock-free 64-bit
 * atomic. */
/* Needs root. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static _Atomic unsigned long long counter;
static atomic_int is_finished;

static void set_priority(int priority)
{
    if (pthread_setschedparam(pthread_self(), SCHED_FIFO,
                              &(struct sched_param){.sched_priority = priority}))
        _exit(2);
}

static void *increment_counter(void *argument)
{
    set_priority(1);
    while (!is_finished)
        counter++;
    return argument;
}

static void report_timeout(int signal)
{
    static const char message[] = "livelock: the priority 2 thread never completed counter++\n";
    write(STDOUT_FILENO, message, sizeof message - 1);
    _exit(1);
}

int main(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(0, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    signal(SIGALRM, report_timeout);
    alarm(5);
    set_priority(2);
    pthread_t thread;
    pthread_create(&thread, NULL, increment_counter, NULL);
    for (int index = 0; index < 100; index++) {
        usleep(1000);
        counter++;
    }
    is_finished = 1;
    pthread_join(thread, NULL);
    puts("ok");
}
