#include "tests/backend/generator/random.h"

#include <math.h>

#include "tests/backend/bits.h"

static uint64_t counter;

/* SplitMix64. */
uint64_t draw_bits(void)
{
    uint64_t bits = counter += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

void seed_random(uint64_t seed)
{
    counter = seed;
    counter = draw_bits();
}

uint32_t draw_below(size_t limit)
{
    return (uint32_t)((draw_bits() >> 32) * limit >> 32);
}

uint32_t draw_between(uint32_t minimum, uint32_t maximum)
{
    return minimum + draw_below(maximum - minimum + 1);
}

bool draw_chance(unsigned percent)
{
    return draw_below(100) < percent;
}

static uint64_t draw_integer_magnitude(unsigned width)
{
    switch (draw_below(8)) {
    case 0: return draw_below(3);
    case 1: return draw_below(70);
    case 2: return (UINT64_C(1) << (width - 1)) + draw_below(3) - 1;
    case 3: return (UINT64_C(1) << draw_below(width)) + draw_below(3) - 1;
    case 4:
        return (UINT64_C(1) << DRAW_FROM(unsigned, 7, 8, 11, 12, 15, 16, 24, 31, 32))
            + draw_below(3) - 1;
    case 5: /* A run of ones, a shifted byte or halfword, or a repeated byte. */
        uint64_t field = DRAW_FROM(uint64_t, UINT64_MAX >> draw_below(64), draw_below(1 << 8),
                                   draw_below(1 << 16), draw_below(1 << 8) * (UINT64_MAX / 255));
        return field << draw_below(width);
    case 6: return draw_bits() >> draw_below(64);
    default: return draw_bits();
    }
}

static uint64_t draw_float_magnitude(enum scalar scalar)
{
    uint64_t infinity = encode_float(INFINITY, scalar), least_normal = infinity & -infinity;
    switch (draw_below(10)) {
    case 0:
        return DRAW_FROM(uint64_t, 0, 0, 1, least_normal - 1, least_normal, infinity - 1, infinity,
                         infinity + 1, infinity + least_normal / 2, infinity + least_normal - 1);
    case 1:
        int exponent = DRAW_FROM(int, -1, 0, 7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64);
        return encode_float(ldexp(1, exponent), scalar) + draw_below(3) - 1;
    case 2: return draw_bits() & (get_sign_bit(scalar) - 1);
    case 3:
    case 4: return encode_float(draw_below(12) / 2.0, scalar);
    case 5: return encode_float((double)draw_integer_magnitude(64), scalar);
    default: return encode_float(ldexp((double)draw_bits(), (int)draw_below(24) - 68), scalar);
    }
}

uint64_t draw_constant_bits(enum scalar scalar)
{
    bool is_negated = draw_chance(35);
    if (scalar == SCALAR_I1)
        return draw_below(2);
    if (is_float(make_scalar_type(scalar)))
        return draw_float_magnitude(scalar) | (is_negated ? get_sign_bit(scalar) : 0);
    uint64_t magnitude = draw_integer_magnitude(get_scalar_bits(scalar));
    return (is_negated ? -magnitude : magnitude) & get_scalar_mask(scalar);
}
