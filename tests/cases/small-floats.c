/* 16-bit reals, complex numbers and the builtins for reals must round the same way on every CPU. */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static volatile double one = 1, zero = 0;

static unsigned bits_of(_Float16 value)
{
    unsigned short bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static _Float16 average(_Float16 a, _Float16 b)
{
    return (a + b) / 2;
}
static _Float16 (*volatile average_pointer)(_Float16, _Float16) = average;

/* Each finite value survives a round trip, and halfway to the next one goes to the even one. */
static void check_every_half(void)
{
    for (volatile unsigned short bits = 0; bits < 0x7bff; bits += 7) {
        _Float16 pair[2];
        memcpy(pair, (unsigned short[]){bits, bits + 1}, sizeof pair);
        double low = pair[0], middle = (low + (double)pair[1]) / 2;
        EXPECT(bits_of(-low * one) == (bits | 0x8000u));
        EXPECT(bits_of(middle) == bits + (bits & 1u));
        EXPECT(bits_of(middle * (1 + 0x1p-50)) == bits + 1u);
    }
}

int main(void)
{
    check_every_half();
    EXPECT(bits_of(65519 * one) == 0x7bff && bits_of(65520 * one) == 0x7c00
           && bits_of(1e300 * one) == 0x7c00);
    EXPECT(__builtin_isnan((_Float16)(zero / zero))
           && __builtin_isinf((float)(_Float16)(one / zero)));
    EXPECT(!__builtin_isnormal((_Float16)(0x1p-15 * one))
           && __builtin_isnormal((_Float16)(0x1p-14 * one)));
    EXPECT(average_pointer(one, 2) == 1.5 && (int)(_Float16)(-2049 * one) == -2048);
    EXPECT(__builtin_elementwise_sqrt((_Float16)(9 * one)) == 3);
    volatile __bf16 brain = (float)(257 * one);
    EXPECT((float)brain == 256);

    double complex z = (1 + 2 * I) * one;
    float complex w = z;
    EXPECT(z * z == -3 + 4 * I && (z * z) / z == z && w * conjf(w) == 5);

    EXPECT(round(0x1.fffffffffffffp-2 * one) == 0 && round(-2.5 * one) == -3
           && roundf(8388609 * one) == 8388609);
    EXPECT(lround(2.5 * one) == 3 && llrint(2.5 * one) == 2 && signbit(round(-0.2 * one)));
    EXPECT(fmin(zero / zero, one) == 1 && fmax(one, zero / zero) == 1 && fmin(-one, one) == -1);
    EXPECT(fmod(-7.5 * one, 2) == -1.5 && pow(2 * one, 10 * one) == 1024
           && __builtin_powi(2 * one, -2 * (int)one) == 0.25);
    int exponent;
    double whole;
    EXPECT(frexp(48 * one, &exponent) == 0.75 && exponent == 6 && ldexp(3 * one, exponent) == 192);
    EXPECT(modf(-2.25 * one, &whole) == -0.25 && whole == -2);
    EXPECT(fpclassify(0x1p-1030 * one) == FP_SUBNORMAL && fpclassify(-zero) == FP_ZERO);
    {
#pragma STDC FENV_ACCESS ON
        EXPECT(sqrt(one + 3) / 4 < 0.75f && (float)(int)(one * 7.5) == 7);
    }
    puts("ok");
    return 0;
}
