/* Threads update atomic objects that are too large for any instruction. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREAD_COUNT = 3, STEPS = 20000 };

struct five {
    int numbers[5];
};

static _Atomic struct five shared;

static void *count(void *result)
{
    for (int step = 0; step < STEPS; step++) {
        struct five old = atomic_load(&shared);
        struct five next;
        do {
            for (int i = 0; i < 5; i++)
                next.numbers[i] = old.numbers[i] + i;
            assert(old.numbers[4] == 4 * old.numbers[1]);
        } while (!atomic_compare_exchange_weak(&shared, &old, next));
    }
    return result;
}

int main(void)
{
    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        assert(pthread_create(&threads[i], NULL, count, NULL) == 0);
    for (int i = 0; i < THREAD_COUNT; i++)
        assert(pthread_join(threads[i], NULL) == 0);

    struct five marker = {{9}};
    assert(atomic_exchange(&shared, marker).numbers[2] == 2 * THREAD_COUNT * STEPS);
    assert(atomic_load(&shared).numbers[0] == 9 && !atomic_is_lock_free(&shared));
    puts("ok");
}
