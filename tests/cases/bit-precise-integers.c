/* Integers of odd and great widths must compute, convert, overflow and cross calls like any other.
 */
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

typedef _BitInt(7) s7;
typedef unsigned _BitInt(24) u24;
typedef _BitInt(37) s37;
typedef _BitInt(96) s96;
typedef unsigned _BitInt(200) u200;
typedef _BitInt(200) s200;

static volatile int one = 1;
static struct __attribute__((packed)) {
    unsigned a : 3;
    long long b : 61;
    __int128 c : 100;
    unsigned char guard;
} fields = {5, -2, -((__int128)1 << 90), 0xaa};

__attribute__((noinline)) static u200 factorial(u24 n)
{
    u200 product = 1;
    while (n > 1)
        product *= n--;
    return product;
}

__attribute__((noinline)) static int classify(s96 value)
{
    switch (value) {
    case (s96)1 << 80: return 1;
    case -((s96)1 << 80): return 2;
    case 0: return 3;
    default: return 4;
    }
}

static s96 twice(s96 value, s7 extra)
{
    return 2 * value + extra;
}
static s96 (*volatile twice_pointer)(s96, s7) = twice;

int main(void)
{
    u200 big = factorial(44 * one);
    EXPECT(big == 2658271574788448768043625811014615890319638528000000000uwb);
    EXPECT(big / factorial(42 * one) == 43 * 44);
    EXPECT((big + 12345) % factorial(30 * one) == 12345);
    EXPECT(-(s200)big / (s200)factorial(43 * one) == -44);
    EXPECT((-(s200)big - 7) % (s200)factorial(25 * one) == -7);
    EXPECT(-(s200)big >> (199 * one) == -1
           && (big << (64 * one)) >> (64 * one) == (big & (((u200)1 << 136) - 1)));
    EXPECT((double)big == 2.6582715747884489e54 && (u200)(0x1.8p150 * one) == (u200)3 << 149);
    EXPECT((float)(((u200)one << 100) + ((u200)1 << 76) + 1) == 0x1.000002p100f);
    EXPECT((s96)(-1e20 * one) == -100000000000000000000wb && (s37)(-3.9f * one) == -3);
    EXPECT(__builtin_popcountg(big) == __builtin_popcountg(big >> 41) && __builtin_ctzg(big) == 41
           && __builtin_clzg(big) == 19);

    EXPECT((u24)((u24)0xffffff + (u24)one) == 0 && (s7)(100 * one) == -28
           && (s37)(-5 * one) / (s37)2 == -2);
    EXPECT(classify((s96)one << 80) == 1 && classify(-((s96)one << 80)) == 2);
    EXPECT(classify(one - 1) == 3 && classify((s96)one << 64) == 4);
    EXPECT(twice_pointer((s96)one << 70, -3) == ((s96)1 << 71) - 3);

    s96 result;
    long long plain;
    EXPECT(__builtin_mul_overflow((s96)one << 60, (s96)one << 35, &result));
    EXPECT(!__builtin_mul_overflow(-((s96)one << 60), (s96)one << 35, &result) && result < 0);
    EXPECT(__builtin_mul_overflow((long long)one << 32, (long long)one << 31, &plain));
    EXPECT(!__builtin_sub_overflow(-one, 0x7fffffffffffffffULL, &plain) && plain < 0);

    fields.b *= 3 * one;
    fields.c -= one;
    EXPECT(fields.a == 5 && fields.b == -6 && fields.c == -((__int128)1 << 90) - 1
           && fields.guard == 0xaa);
    puts("ok");
    return 0;
}
