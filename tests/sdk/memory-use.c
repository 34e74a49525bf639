/* Usage: memory-use CHECK MIB. Checks how much memory libc uses, with a workload of MIB MiB, and
 * prints "ok" or the figure that is out of bounds. It needs a real kernel. */
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { KIB = 1 << 10, MIB = 1 << 20, MAX_POLL_COUNT = 10000, POLL_INTERVAL_MICROSECONDS = 1000 };

struct block {
    struct block *next;
};

static size_t workload_size;
static sem_t work_done;
static void *volatile last_block;

#define EXPECT_BELOW(value, limit) expect_below(#value, value, limit)

static void expect_below(const char *name, size_t value, size_t limit)
{
    if (value >= limit) {
        printf("%s is %zu, expected below %zu\n", name, value, limit);
        exit(1);
    }
}

static size_t read_statm_field(int index)
{
    char line[100], *cursor = line;
    FILE *file = fopen("/proc/self/statm", "r");
    assert(file && fgets(line, sizeof line, file));
    fclose(file);
    size_t page_count = 0;
    for (; index >= 0; index--)
        page_count = strtoul(cursor, &cursor, 10);
    return page_count * sysconf(_SC_PAGESIZE);
}

static size_t get_mapped_size(void)
{
    return read_statm_field(0);
}

static size_t get_resident_size(void)
{
    return read_statm_field(1);
}

static size_t get_fault_count(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

/* Leaves the process `size` more bytes of address space. */
static void limit_address_space(size_t size)
{
    rlim_t limit = get_mapped_size() + size;
    assert(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0);
}

/* Stops at `total_size` or at the first failure. */
static struct block *allocate_list(size_t block_size, size_t total_size, bool fills)
{
    struct block *list = NULL;
    for (struct block *block; total_size >= block_size && (block = malloc(block_size));) {
        if (fills)
            memset(block, 1, block_size);
        block->next = list;
        list = block;
        total_size -= block_size;
    }
    return list;
}

/* Returns the number of blocks. */
static size_t free_list(struct block *list)
{
    size_t count = 0;
    for (struct block *next; list; list = next, count++) {
        next = list->next;
        free(list);
    }
    return count;
}

static struct block *shuffle_list(struct block *list)
{
    enum { BUCKET_COUNT = 1024 };
    static struct block *buckets[BUCKET_COUNT];
    unsigned seed = 1;
    for (struct block *next; list; list = next) {
        struct block **bucket = &buckets[rand_r(&seed) % BUCKET_COUNT];
        next = list->next;
        list->next = *bucket;
        *bucket = list;
    }
    for (struct block **bucket = buckets; bucket < buckets + BUCKET_COUNT; bucket++) {
        for (struct block *next; *bucket; *bucket = next) {
            next = (*bucket)->next;
            (*bucket)->next = list;
            list = *bucket;
        }
    }
    return list;
}

static void repeat_large_allocation(size_t size, int round_count)
{
    for (int round = 0; round < round_count; round++)
        free(last_block = memset(malloc(size), 1, size));
}

static void check_free(void)
{
    free_list(allocate_list(KIB, workload_size, true));
    EXPECT_BELOW(get_resident_size(), 2 * MIB);
}

static void check_scattered_free(void)
{
    free_list(shuffle_list(allocate_list(100, workload_size, true)));
    EXPECT_BELOW(get_resident_size(), 4 * MIB);
}

static void check_free_around_survivors(void)
{
    enum { BLOCK_SIZE = 50 * KIB, SURVIVOR_INTERVAL = 16 };
    struct block *list = allocate_list(BLOCK_SIZE, workload_size, true);
    for (size_t index = 0; list; index++) {
        struct block *block = list;
        list = block->next;
        if (index % SURVIVOR_INTERVAL)
            free(block);
    }
    EXPECT_BELOW(get_resident_size(), workload_size / 8 + 2 * MIB);
}

static void check_shrinking_realloc(void)
{
    last_block = realloc(memset(malloc(workload_size), 1, workload_size), 100 * KIB);
    EXPECT_BELOW(get_resident_size(), 2 * MIB);
}

static void check_calloc(void)
{
    enum { BLOCK_SIZE = 400 * KIB };
    for (size_t total_size = 0; total_size < workload_size; total_size += BLOCK_SIZE)
        assert((last_block = calloc(1, BLOCK_SIZE)));
    EXPECT_BELOW(get_resident_size(), workload_size / 8 + MIB);
}

static void check_large_block_reuse(void)
{
    repeat_large_allocation(workload_size, 20);
    EXPECT_BELOW(get_fault_count(), 5 * (workload_size / sysconf(_SC_PAGESIZE)));
}

static void check_retention_ends(void)
{
    repeat_large_allocation(workload_size, 4);
    for (int index = 0; index < MAX_POLL_COUNT && get_resident_size() >= 2 * MIB; index++)
        usleep(POLL_INTERVAL_MICROSECONDS);
    EXPECT_BELOW(get_resident_size(), 2 * MIB);
}

static void check_large_block_after_small_blocks(void)
{
    free_list(allocate_list(1000000, SIZE_MAX, false));
    assert((last_block = malloc(workload_size)));
}

static void check_address_limit(void)
{
    static const size_t block_sizes[] = {100, 24, 3000, 70 * KIB, MIB, 500};
    limit_address_space(workload_size);
    for (size_t index = 0; index < sizeof block_sizes / sizeof *block_sizes; index++) {
        size_t size = block_sizes[index];
        size_t unused_size = workload_size - size * free_list(allocate_list(size, SIZE_MAX, false));
        EXPECT_BELOW(unused_size, workload_size * 3 / 10);
    }
    assert((last_block = malloc(workload_size - 512 * KIB)));
}

static void check_growing_realloc(void)
{
    limit_address_space(workload_size);
    for (size_t size = 1; size < workload_size - MIB; size += 10 * KIB)
        assert((last_block = realloc(last_block, size)));
}

static void check_mmap_reclaims_heap(void)
{
    repeat_large_allocation(workload_size, 4);
    size_t retained_size = get_resident_size() > workload_size ? workload_size : 0;
    limit_address_space(workload_size + MIB - retained_size);
    assert(mmap(NULL, workload_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

/* The process must be unprivileged, or the limit has no effect. */
static void limit_locked_memory(void)
{
    assert(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){8 * MIB, 8 * MIB}) == 0);
    assert(geteuid() != 0 || setuid(65534) == 0);
}

static void check_mlockall(void)
{
    limit_locked_memory();
    size_t available_size = 8 * MIB - get_mapped_size();
    repeat_large_allocation(workload_size, 4);
    assert(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    size_t unused_size = available_size - 100 * free_list(allocate_list(100, SIZE_MAX, false));
    EXPECT_BELOW(unused_size, available_size / 5);
    assert((last_block = malloc(available_size - 512 * KIB)));
}

#ifndef SINGLE_THREADED
/* Runs `count` threads one after another. Each posts work_done, and may then stay alive. */
static void start_threads(void *(*function)(void *), void *argument, size_t count)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 32 * KIB);
    pthread_attr_setguardsize(&attributes, 0);
    for (size_t index = 0; index < count; index++) {
        pthread_t thread;
        assert(pthread_create(&thread, &attributes, function, argument) == 0);
        sem_wait(&work_done);
    }
}

static void *sleep_forever(void)
{
    sem_post(&work_done);
    for (;;)
        pause();
}

static void *allocate_few_blocks(void *unused)
{
    for (size_t size = 16; size <= 4096; size += size / 2)
        assert((last_block = malloc(size)));
    return sleep_forever();
}

static void cycle_small_blocks(size_t size_per_class)
{
    for (size_t size = 16; size <= 16 * KIB; size += size / 4) {
        size_t count = free_list(allocate_list(size, size_per_class, false));
        assert(count == size_per_class / size);
    }
}

static void *cycle_then_sleep(void *unused)
{
    cycle_small_blocks(64 * KIB);
    return sleep_forever();
}

static void *free_then_sleep(void *list)
{
    free_list(list);
    return sleep_forever();
}

static void *allocate_then_sleep(void *unused)
{
    last_block = allocate_list(200, workload_size, true);
    return sleep_forever();
}

static void check_many_threads(void)
{
    limit_address_space(workload_size);
    start_threads(allocate_few_blocks, NULL, workload_size / (64 * KIB));
}

static void check_idle_threads(void)
{
    limit_address_space(workload_size);
    start_threads(cycle_then_sleep, NULL, workload_size / (128 * KIB));
}

static void check_free_by_other_thread(void)
{
    start_threads(allocate_then_sleep, NULL, 1);
    start_threads(free_then_sleep, last_block, 1);
    EXPECT_BELOW(get_resident_size(), 2 * MIB);
}

static void *fill_stack(void *barrier)
{
    char buffer[MIB];
    last_block = memset(buffer, 1, sizeof buffer);
    pthread_barrier_wait(barrier);
    last_block = malloc(100);
    return NULL;
}

static void run_deep_threads(void)
{
    enum { THREAD_COUNT = 8 };
    pthread_t threads[THREAD_COUNT];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, THREAD_COUNT);
    for (int index = 0; index < THREAD_COUNT; index++)
        assert(pthread_create(&threads[index], NULL, fill_stack, &barrier) == 0);
    for (int index = 0; index < THREAD_COUNT; index++)
        assert(pthread_join(threads[index], NULL) == 0);
}

static void check_exited_stacks(void)
{
    limit_address_space(workload_size);
    run_deep_threads();
    EXPECT_BELOW(get_resident_size(), 2 * MIB);
    assert((last_block = malloc(workload_size - MIB)));
}

static void check_mlockall_after_threads(void)
{
    limit_locked_memory();
    run_deep_threads();
    assert(mlockall(MCL_CURRENT) == 0);
}

static void handle_timer(union sigval unused)
{
    cycle_small_blocks(16 * KIB);
    sem_post(&work_done);
}

static void check_timer_thread(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = handle_timer};
    assert(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    for (int index = 0; index < 100; index++) {
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
        sem_wait(&work_done);
    }
    EXPECT_BELOW(get_resident_size(), 2 * MIB);
}
#endif

#define CHECK(name) {#name, check_##name}

static const struct {
    const char *name;
    void (*function)(void);
} checks[] = {
    CHECK(free),
    CHECK(scattered_free),
    CHECK(free_around_survivors),
    CHECK(shrinking_realloc),
    CHECK(calloc),
    CHECK(large_block_reuse),
    CHECK(retention_ends),
    CHECK(large_block_after_small_blocks),
    CHECK(address_limit),
    CHECK(growing_realloc),
    CHECK(mmap_reclaims_heap),
    CHECK(mlockall),
#ifndef SINGLE_THREADED
    CHECK(many_threads),
    CHECK(idle_threads),
    CHECK(free_by_other_thread),
    CHECK(exited_stacks),
    CHECK(mlockall_after_threads),
    CHECK(timer_thread),
#endif
};

int main(int argc, char **argv)
{
    sem_init(&work_done, 0, 0);
    for (size_t index = 0; argc == 3 && index < sizeof checks / sizeof *checks; index++) {
        if (strcmp(argv[1], checks[index].name) == 0) {
            workload_size = strtoul(argv[2], NULL, 10) * MIB;
            checks[index].function();
            return puts("ok") < 0;
        }
    }
    fputs("usage: memory-use CHECK MIB\n", stderr);
    return 2;
}
