/* Operations that some target does in software. The digests are what x86-64 hardware gives. */
#include <math.h>

#include "check.h"

enum { ROUNDS = 20000 };

static uint64_t seed = 2, digest;

static void mix(uint64_t value)
{
    digest = (digest ^ value) * 0x100000001b3 + (digest >> 29);
}

#define REINTERPRET(from, to, value)                                                               \
    (union {                                                                                       \
        from given;                                                                                \
        to expected;                                                                               \
    }){value}                                                                                      \
        .expected

static void mix_real(double value)
{
    mix(isnan(value) ? 1 : REINTERPRET(double, uint64_t, value));
}

/* Long runs of zeros make ties and small numbers. */
static uint64_t some_bits(void)
{
    uint64_t bits = (uint64_t)next_random(&seed) << 32;
    bits |= next_random(&seed);
    bits >>= next_random(&seed) % 64;
    return bits << next_random(&seed) % 64;
}

/* Near one, or near either end of the range. */
static uint64_t some_real(int fraction_bits, int exponent_bits)
{
    uint32_t choice = next_random(&seed), all = (1u << exponent_bits) - 1, near = choice >> 8 & 31;
    uint32_t exponents[] = {near / 8, all / 2 - 4 + 2 * near, all / 4 - near, all - near / 4};
    uint64_t fraction = some_bits() >> (64 - fraction_bits);
    if (exponents[choice % 4] == all)
        fraction = 0;
    return ((uint64_t)(choice >> 31) << exponent_bits | exponents[choice % 4]) << fraction_bits
        | fraction;
}

CHECK(wide_integers)
{
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t a = some_bits(), b = some_bits() | 2;
        mix(a / b), mix(a % (b + 4));
        mix((int64_t)a / (int64_t)(b & -2)), mix((int64_t)a % (int64_t)(b << 1 | 2));
        mix((uint32_t)a / (uint32_t)b), mix((int32_t)a % (int32_t)(b & -2));
        mix_real((double)a), mix_real((float)a);
        mix_real((double)(int64_t)a), mix_real((float)(int64_t)a);
        mix((uint64_t)(double)(a >> 1)), mix((int64_t)(float)((int64_t)a / 2));
        mix((uint64_t)(float)(a >> 1)), mix((int64_t)(double)((int64_t)a / 2));
    }
    EQUAL(digest, -6993048927916542598);
}

#define MIX_OPERATIONS(type, bits_type, fraction_bits, exponent_bits, f)                           \
    for (int round = 0; round < ROUNDS; round++) {                                                 \
        type values[3];                                                                            \
        for (size_t i = 0; i < COUNT_OF(values); i++)                                              \
            values[i] = REINTERPRET(bits_type, type, some_real(fraction_bits, exponent_bits));     \
        type a = values[0], b = values[1], c = values[2];                                          \
        mix_real(a + b), mix_real(a - b), mix_real(a * b), mix_real(a / b), mix_real((float)a);    \
        mix_real(sqrt##f(a)), mix_real(fma##f(a, b, c)), mix_real(fma##f(a, b, 0));                \
        mix_real(floor##f(a)), mix_real(ceil##f(a)), mix_real(trunc##f(a)), mix_real(rint##f(a));  \
        mix(a < b), mix(a >= c), mix(a == b);                                                      \
    }

CHECK(doubles)
{
    MIX_OPERATIONS(double, uint64_t, 52, 11, )
    EQUAL(digest, -8915517416404899260);
}

CHECK(floats)
{
    MIX_OPERATIONS(float, uint32_t, 23, 8, f)
    EQUAL(digest, 6948759548257137995);
}
