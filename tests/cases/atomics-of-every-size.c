/* Atomic operations on any type must lose no update, whether or not the CPU has them. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

enum { THREADS = 3, ROUNDS = 2000, TOTAL = THREADS * ROUNDS };

struct triple {
    int a, b, c;
};
struct pair {
    int a, b;
}; /* Aligned to less than its size. */

static struct {
    _Atomic unsigned char byte, neighbour;
    _Atomic short half;
} small;
static _Atomic unsigned long long wide = 0xfffffff0;
static _Atomic double real;
static float single;
static _Atomic __int128 huge;
static _Atomic struct triple triple;
static struct pair pair;
static char text[TOTAL], *_Atomic cursor = text;
static long long greatest;

static void *work(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        small.byte++;
        small.half -= 2;
        wide += 0x100000001;
        real += 0.5;
        __atomic_fetch_add(&single, 1.0f, __ATOMIC_RELAXED);
        if (i % 2)
            huge += (__int128)1 << 63;
        else
            atomic_fetch_add(&huge, (__int128)1 << 63);
        *atomic_fetch_add(&cursor, 1) = 1;
        __atomic_fetch_max(&greatest, (long long)i << 32, __ATOMIC_SEQ_CST);

        struct triple seen = triple;
        while (!atomic_compare_exchange_weak(&triple, &seen,
                                             ((struct triple){seen.a + 1, 0, seen.c - 1})))
            continue;
        struct pair old, new;
        __atomic_load(&pair, &old, __ATOMIC_ACQUIRE);
        do
            new = (struct pair){old.a + 1, old.b + 2};
        while (
            !__atomic_compare_exchange(&pair, &old, &new, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    }
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, work, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    struct triple counted = triple;
    EXPECT(small.byte == TOTAL % 256 && small.neighbour == 0 && small.half == -2 * TOTAL);
    EXPECT(wide == 0xfffffff0 + TOTAL * 0x100000001ULL && real == TOTAL / 2 && single == TOTAL);
    EXPECT(huge == (__int128)TOTAL << 63 && cursor == text + TOTAL
           && greatest == (ROUNDS - 1LL) << 32);
    EXPECT(counted.a == TOTAL && counted.c == -TOTAL && pair.a == TOTAL && pair.b == 2 * TOTAL);

    wide = 7;
    unsigned long long expected = 8;
    EXPECT(!atomic_compare_exchange_strong(&wide, &expected, 9) && expected == 7);
    EXPECT(atomic_exchange(&wide, 1ULL << 40) == 7 && (wide *= 3) == 3ULL << 40);
    EXPECT(atomic_exchange(&cursor, text) == text + TOTAL
           && atomic_exchange(&real, -1) == TOTAL / 2);
    puts("ok");
    return 0;
}
