/* Vectors of any size and lane type must work, and subnormal lanes must not be flushed to zero. */
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

#define VECTOR(type, lanes) type __attribute__((ext_vector_type(lanes)))
typedef VECTOR(float, 4) floats;
typedef VECTOR(int, 3) triple;
typedef VECTOR(unsigned char, 16) bytes;
typedef VECTOR(long long, 8) longs;
typedef VECTOR(_Float16, 4) halves;
typedef VECTOR(_Bool, 12) flags;
typedef VECTOR(unsigned __int128, 1) wide;
typedef __int128 wides __attribute__((vector_size(32)));

static volatile int one = 1;

static floats scale(floats v, float by)
{
    return v * by;
}
static floats (*volatile scale_pointer)(floats, float) = scale;
__attribute__((noinline)) static wides square(wides v)
{
    return v * v;
}
__attribute__((noinline)) static halves reverse(halves v)
{
    return v.wzyx;
}
__attribute__((noinline)) static void invert(flags *set)
{
    *set = ~*set;
}

int main(void)
{
    floats tiny = scale_pointer((floats){0x1p-126f, 0x1p-140f, 1, -2}, 0.5f);
    EXPECT(tiny[0] == 0x1p-127f && tiny[1] == 0x1p-141f && tiny[3 * one] == -1);
    EXPECT(__builtin_reduce_max(tiny) == 0.5f && __builtin_elementwise_round(tiny * 3)[2] == 2);
    EXPECT(__builtin_elementwise_pow(tiny, (floats)(2 * one))[2] == 0.25f);

    triple t = (triple){10, -20, 30} * one / (triple){3, 3, -7};
    t[one] += 100;
    EXPECT(t.x == 3 && t.y == 94 && t.z == -4 && __builtin_reduce_add(t) == 93);

    bytes b =
        (bytes){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 250} * (bytes)(unsigned char)one;
    EXPECT(__builtin_elementwise_add_sat(b, b)[15] == 255 && (b + b)[15] == 244);
    EXPECT(__builtin_reduce_or(b > 200) && !__builtin_reduce_and(b > 1));
    EXPECT(((wide)b)[0] >> 112 == 0xfa0f && ((bytes)((wide)b << 8))[1] == 1);

    longs l = __builtin_convertvector(b.lo, longs) << 40;
    EXPECT((l / (3 * one))[5] == 2LL << 40 && __builtin_reduce_xor(l) == 8LL << 40);

    wides w = square((wides){(__int128)one << 60, -3});
    w[one] += 1;
    EXPECT(w[0] == (__int128)1 << 120 && w[one] == 10 && (w > 10)[0] == -1 && ((w / 5)[1]) == 2);

    halves h = reverse(__builtin_convertvector(tiny, halves) + (_Float16)one);
    EXPECT(h.x == 0 && h.y == 1.5 && h[3 * one] == 1);

    flags set = {1, 0, one, 0, 0, 0, 0, 0, 0, 0, 0, 1};
    invert(&set);
    EXPECT(!set[0] && set[one] && !set[11] && set[10]);
    puts("ok");
    return 0;
}
