/* Usage: system WORK COUNT. Repeats one use of the system. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static long count;
static volatile long sink;

static void *call_kernel(void *unused)
{
    for (long i = 0; i < count; i++)
        sink = getppid();
    return unused;
}

static void *read_clock(void *unused)
{
    struct timespec now;
    for (long i = 0; i < count; i++)
        sink = clock_gettime(CLOCK_MONOTONIC, &now);
    return unused;
}

static void *take_mutex(void *unused)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    for (long i = 0; i < count; i++) {
        pthread_mutex_lock(&mutex);
        sink++;
        pthread_mutex_unlock(&mutex);
    }
    return unused;
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void run_threads(void *(*work)(void *), int thread_count)
{
    pthread_t threads[2];
    for (int i = 0; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, work, NULL))
            abort();
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
}

static void *create_threads(void *unused)
{
    for (long i = 0; i < count; i++)
        run_threads(do_nothing, 1);
    return unused;
}

/* The pages are not touched, so the cost of the calls is not hidden by that of faults. */
static void *map_memory(void *unused)
{
    enum { HELD = 64 };
    void *areas[HELD] = {0};
    for (long i = 0; i < count; i++) {
        size_t slot = i % HELD, size = (1 + slot) << 14;
        if (areas[slot])
            munmap(areas[slot], size);
        areas[slot] = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (areas[slot] == MAP_FAILED)
            abort();
    }
    return unused;
}

static void *allocate(void *unused)
{
    enum { HELD = 4096 };
    char *volatile blocks[HELD] = {0};
    uint32_t random = 1;
    for (long i = 0; i < count; i++) {
        random = random * 1664525 + 1013904223;
        size_t slot = random >> 20;
        free(blocks[slot]);
        blocks[slot] = malloc(16 + (random >> 8 & (i % 16 ? 127 : 4095)));
        *blocks[slot] = 1;
    }
    for (size_t slot = 0; slot < HELD; slot++)
        free(blocks[slot]);
    return unused;
}

static const struct {
    const char *name;
    void *(*work)(void *);
    int thread_count; /* 0 for the main thread alone. */
} works[] = {
    {"syscall", call_kernel, 0},   {"clock_gettime", read_clock, 0}, {"mutex", take_mutex, 2},
    {"thread", create_threads, 0}, {"mmap", map_memory, 0},          {"malloc-1", allocate, 0},
    {"malloc-2", allocate, 2},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 3 && i < sizeof works / sizeof *works; i++) {
        if (strcmp(argv[1], works[i].name) != 0)
            continue;
        count = strtol(argv[2], NULL, 10);
        if (works[i].thread_count)
            run_threads(works[i].work, works[i].thread_count);
        else
            works[i].work(NULL);
        return 0;
    }
    fputs("usage: system WORK COUNT\n", stderr);
    return 2;
}
