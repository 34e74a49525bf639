/* Threads allocate, resize and free each other's blocks at random, while the main thread forks. */
#include <assert.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The allocator has other code in a program without threads. */
#ifdef SINGLE_THREADED
#define pthread_create(thread, attributes, start, argument) ((start)(argument) != NULL)
#define pthread_join(thread, result) 0
#endif

enum { SLOT_COUNT = 512, THREAD_COUNT = 3, GENERATIONS = 4, STEPS = 3000, SAMPLES = 16 };

static _Atomic(size_t *) slots[SLOT_COUNT];

/* Keeps the optimizer from removing or assuming anything about an allocation. */
static void *make_opaque(void *volatile block)
{
    return block;
}

/* A block starts with its size, and has that size's low byte at points all the way to its end. */
static unsigned char *get_sample(size_t *block, size_t size, size_t index)
{
    return (unsigned char *)block + size - 1 - (size - 1 - sizeof size) / SAMPLES * index;
}

static size_t *fill_block(size_t *block, size_t size)
{
    assert(block && (uintptr_t)block % 16 == 0 && malloc_usable_size(block) >= size);
    *block = size;
    for (size_t i = 0; i < SAMPLES; i++)
        *get_sample(block, size, i) = (unsigned char)size;
    return block;
}

static void check_block(size_t *block, size_t kept_size)
{
    for (size_t i = 0; i < SAMPLES; i++) {
        unsigned char *byte = get_sample(block, *block, i);
        assert(byte >= (unsigned char *)block + kept_size || *byte == (unsigned char)*block);
    }
}

static size_t *make_block(unsigned *seed, size_t *old)
{
    int magnitude = rand_r(seed) % 400 ? rand_r(seed) % 17 : 17 + rand_r(seed) % 9;
    size_t size = sizeof size + 1 + (size_t)rand_r(seed) % ((size_t)1 << magnitude);
    size_t alignment = (size_t)1 << rand_r(seed) % (magnitude + 1);
    size_t *block;
    switch (rand_r(seed) % 4) {
    case 0:
        block = make_opaque(realloc(old, size));
        if (old)
            check_block(block, size);
        return fill_block(block, size);
    case 1:
        block = make_opaque(calloc(1, size));
        for (size_t i = 0; i < SAMPLES; i++)
            assert(*block == 0 && *get_sample(block, size, i) == 0);
        break;
    case 2:
        block = make_opaque(aligned_alloc(alignment, size));
        assert((uintptr_t)block % alignment == 0);
        break;
    default: block = make_opaque(malloc(size));
    }
    free(old);
    return fill_block(block, size);
}

static void *run_steps(void *seed)
{
    for (int step = 0; step < STEPS; step++) {
        _Atomic(size_t *) *slot = &slots[rand_r(seed) % SLOT_COUNT];
        size_t *old = atomic_exchange(slot, NULL);
        if (old)
            check_block(old, *old);
        free(atomic_exchange(slot, make_block(seed, old)));
    }
    return NULL;
}

static void run_steps_in_child(unsigned seed)
{
    pid_t child = fork();
    if (child == 0) {
        run_steps(&seed);
        _exit(0);
    }
    int status;
    assert(waitpid(child, &status, 0) == child && status == 0);
}

static void expect_failure(void *block, int error)
{
    assert(!make_opaque(block) && *(volatile int *)&errno == error);
    errno = 0;
}

int main(void)
{
    for (unsigned generation = 0; generation < GENERATIONS; generation++) {
        pthread_t threads[THREAD_COUNT];
        unsigned seeds[THREAD_COUNT];
        for (unsigned i = 0; i < THREAD_COUNT; i++) {
            seeds[i] = generation * THREAD_COUNT + i;
            assert(pthread_create(&threads[i], NULL, run_steps, &seeds[i]) == 0);
        }
        run_steps_in_child(generation);
        for (unsigned i = 0; i < THREAD_COUNT; i++)
            assert(pthread_join(threads[i], NULL) == 0);
    }

    volatile size_t huge = SIZE_MAX - 100;
    expect_failure(malloc(huge), ENOMEM);
    expect_failure(calloc(huge / 2, 3), ENOMEM);
    expect_failure(aligned_alloc(1 << 20, huge), ENOMEM);
    expect_failure(aligned_alloc(huge, 1), EINVAL);
    size_t *kept = fill_block(malloc(100), 100);
    expect_failure(realloc(kept, huge), ENOMEM);
    check_block(kept, 100);
    puts("ok");
}
