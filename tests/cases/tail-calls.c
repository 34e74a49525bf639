/* A musttail call must not grow the stack, whatever it passes or returns. */
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

#define TAIL __attribute__((musttail)) return
enum { DEPTH = 1000000 };

struct pair {
    int a, b;
};
typedef unsigned char step(unsigned char total, _Bool flip, int left);

static step *volatile next_step;

__attribute__((noinline)) static unsigned char count(unsigned char total, _Bool flip, int left)
{
    if (left == 0)
        return total;
    TAIL next_step(total + flip, !flip, left - 1);
}

__attribute__((noinline)) static unsigned char begin(unsigned char total, _Bool flip, int left)
{
    TAIL count(total, flip, left);
}

__attribute__((noinline)) static struct pair odd(struct pair pair, int left);
__attribute__((noinline)) static struct pair even(struct pair pair, int left)
{
    if (left == 0)
        return pair;
    TAIL odd((struct pair){pair.b, pair.a + 1}, left - 1);
}
static struct pair odd(struct pair pair, int left)
{
    TAIL even(pair, left - 1);
}

static long long (*volatile next_sum)(long long, int, int, int, int, int, int, int, double);

static long long sum(long long total, int a, int b, int c, int d, int e, int f, int left,
                     double step)
{
    if (left == 0)
        return total + a + b + c + d + e + f;
    TAIL next_sum(total + (long long)step, b, c, d, e, f, a, left - 1, step);
}

/* Each of these is split, packed or put in memory on some CPU. */
typedef int lanes __attribute__((vector_size(8)));
#ifdef __pexe__
typedef float many_lanes __attribute__((vector_size(128)));
#else /* The passes' tests build this natively, where clang gives up on a longer vector. */
typedef float many_lanes __attribute__((vector_size(16)));
#endif
struct large {
    int values[20];
};

#define DEFINE_LOOP(name, type)                                                                    \
    static type (*volatile next_##name)(type *, long long, lanes, float, double, int);             \
    static type name(type *result, long long a, lanes b, float c, double d, int left)              \
    {                                                                                              \
        if (left == 0 && a == DEPTH && b[1] == DEPTH && c == 2 && d == 3)                          \
            return *result;                                                                        \
        EXPECT(left > 0);                                                                          \
        TAIL next_##name(result, a + 1, b + 1, d, c, left - 1);                                    \
    }
#define LOOP(name, ...) (next_##name = name)(&__VA_ARGS__, 0, (lanes){0}, 2, 3, DEPTH)

DEFINE_LOOP(give_large, struct large)
DEFINE_LOOP(give_wide, __int128)
DEFINE_LOOP(give_lanes, lanes)
DEFINE_LOOP(give_many_lanes, many_lanes)
DEFINE_LOOP(give_complex, _Complex float)
DEFINE_LOOP(give_half, _Float16)

int main(void)
{
    EXPECT(LOOP(give_large, (struct large){{[19] = 4}}).values[19] == 4);
    EXPECT(LOOP(give_wide, (__int128){(__int128)5 << 90}) >> 90 == 5);
    EXPECT(LOOP(give_lanes, (lanes){1, 6})[1] == 6);
    EXPECT(LOOP(give_many_lanes, (many_lanes){1, 7})[1] == 7);
    EXPECT(LOOP(give_complex, (_Complex float){8}) == 8);
    EXPECT(LOOP(give_half, (_Float16){9}) == 9);
    next_step = count;
    next_sum = sum;
    EXPECT(begin(0, 1, DEPTH) == DEPTH / 2 % 256);
    EXPECT(even((struct pair){0, 0}, DEPTH).b == DEPTH / 4);
    EXPECT(next_sum(0, 1, 2, 3, 4, 5, 6, DEPTH, 10000) == 10000LL * DEPTH + 21);
    puts("ok");
    return 0;
}
