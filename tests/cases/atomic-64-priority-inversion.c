/* A high-priority thread completes a 64-bit atomic operation although a thread of middle priority
 * has preempted a low-priority one in the middle of its own. Needs root. */
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { ROUND_COUNT = 100 };

static atomic_ullong counter;
static atomic_int completed_rounds;

static void set_priority(int priority)
{
    struct sched_param parameters = {.sched_priority = priority};
    assert(pthread_setschedparam(pthread_self(), SCHED_FIFO, &parameters) == 0);
}

static void *run_low_priority(void *argument)
{
    set_priority(1);
    while (completed_rounds < ROUND_COUNT)
        counter++;
    return argument;
}

static void *run_middle_priority(void *argument)
{
    set_priority(2);
    for (int round; (round = completed_rounds) < ROUND_COUNT;) {
        usleep(500);
        while (completed_rounds == round)
            continue;
    }
    return argument;
}

int main(void)
{
    cpu_set_t first_cpu = {{1}};
    pthread_t low, middle;
    sched_setaffinity(0, sizeof first_cpu, &first_cpu);
    alarm(30);
    set_priority(3);
    pthread_create(&low, NULL, run_low_priority, NULL);
    pthread_create(&middle, NULL, run_middle_priority, NULL);
    for (; completed_rounds < ROUND_COUNT; completed_rounds++) {
        usleep(3000);
        counter++;
    }
    pthread_join(low, NULL);
    pthread_join(middle, NULL);
    puts("ok");
    return 0;
}
