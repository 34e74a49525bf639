/* Prints a checksum for each operation on awkward reals: one by one, in loops that a translator may
 * vectorise, and in vectors. Every NaN counts as the same. */
#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { COUNT = 2048 };

static uint64_t random_bits(void)
{
    static uint64_t state = 1;
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

/* Zeros, subnormals, halves, limits of integers, infinities and NaNs are all common. */
static uint64_t awkward(int exponent_bits, int fraction_bits)
{
    uint64_t top = (1 << exponent_bits) - 1, one = top / 2, all = (1ULL << fraction_bits) - 1;
    uint64_t exponents[] = {
        0,       0,   1,       2,        one / 2,  one - 2,  one - 1,
        one,     one, one + 1, one + 22, one + 30, one + 31, one + random_bits() % 64,
        top - 1, top};
    uint64_t fractions[] = {0, 1, all, all / 2 + 1, random_bits() & all, random_bits() & all};
    uint64_t exponent = exponents[random_bits() % 16], fraction = fractions[random_bits() % 6];
    if (exponent == top && fraction)
        fraction |= all / 2 + 1;
    return ((random_bits() & 1) << exponent_bits | exponent) << fraction_bits | fraction;
}

static int64_t whole[COUNT];

#define DEFINE_TYPE(type, bits, exponent_bits, fraction_bits)                                      \
    typedef type type##_lanes __attribute__((vector_size(4 * sizeof(type)), aligned(4)));          \
    static type type##_in[3][COUNT], type##_out[COUNT];                                            \
    static void fill_##type(void)                                                                  \
    {                                                                                              \
        for (int i = 0; i < 3 * COUNT; i++)                                                        \
            memcpy(&type##_in[i % 3][i / 3], &(bits){awkward(exponent_bits, fraction_bits)},       \
                   sizeof(bits));                                                                  \
    }                                                                                              \
    __attribute__((noinline)) static void show_##type(const char *what)                            \
    {                                                                                              \
        uint64_t sum = 0;                                                                          \
        for (int i = 0; i < COUNT; i++) {                                                          \
            bits pattern = 1;                                                                      \
            if (!isnan(type##_out[i]))                                                             \
                memcpy(&pattern, &type##_out[i], sizeof pattern);                                  \
            sum = (sum << 7 | sum >> 57) * 31 + pattern;                                           \
        }                                                                                          \
        printf(#type " %s: %llx\n", what, (unsigned long long)sum);                                \
    }
DEFINE_TYPE(float, uint32_t, 8, 23)
DEFINE_TYPE(double, uint64_t, 11, 52)

#define LOOP(type, expression)                                                                     \
    for (int i = 0; i < COUNT; i++) {                                                              \
        type a = type##_in[0][i], b = type##_in[1][i], c = type##_in[2][i];                        \
        int64_t n = whole[i];                                                                      \
        type##_out[i] = expression;                                                                \
    }                                                                                              \
    show_##type(#expression)

#define IN_LANES(type, expression)                                                                 \
    for (int i = 0; i < COUNT; i += 4) {                                                           \
        type##_lanes a = *(type##_lanes *)&type##_in[0][i], b = *(type##_lanes *)&type##_in[1][i]; \
        type##_lanes c = *(type##_lanes *)&type##_in[2][i];                                        \
        longs n = *(longs *)&whole[i];                                                             \
        *(type##_lanes *)&type##_out[i] = AS(expression, type##_lanes);                            \
    }                                                                                              \
    show_##type("lanes of " #expression)

#define AS __builtin_convertvector
#define EACH(name, ...) __builtin_elementwise_##name(__VA_ARGS__)
typedef int64_t longs __attribute__((vector_size(32), aligned(8)));
typedef uint64_t unsigned_longs __attribute__((vector_size(32)));
typedef uint32_t words __attribute__((vector_size(16)));

/* Adding zero hides the sign of zero, where C leaves it open. */
#define DEFINE_CHECKS(type, f, other)                                                              \
    static void check_##type(void)                                                                 \
    {                                                                                              \
        LOOP(type, a * b + c);                                                                     \
        LOOP(type, -(a * b) - c);                                                                  \
        LOOP(type, a - b);                                                                         \
        LOOP(type, a / b);                                                                         \
        LOOP(type, a / 3);                                                                         \
        LOOP(type, a < b ? a : b);                                                                 \
        LOOP(type, a < 1e-40f ? 1e-40f : a);                                                       \
        LOOP(type, (a == 0) + 2 * (a >= b) + 4 * isnormal(a) + 8 * islessgreater(b, c));           \
        LOOP(type, copysign##f(fabs##f(a), isnan(b) ? 1 : -b));                                    \
        LOOP(type, fmax##f(a, fmin##f(b, c)) + 0);                                                 \
        LOOP(type, fma##f(a, b, c));                                                               \
        LOOP(type, sqrt##f(a));                                                                    \
        LOOP(type, floor##f(a));                                                                   \
        LOOP(type, ceil##f(a));                                                                    \
        LOOP(type, round##f(a));                                                                   \
        LOOP(type, rint##f(a) + trunc##f(b));                                                      \
        LOOP(type, fmod##f(a, b));                                                                 \
        LOOP(type, other##_in[0][i]);                                                              \
        LOOP(type, (_Float16)a);                                                                   \
        LOOP(type, n);                                                                             \
        LOOP(type, (uint64_t)n);                                                                   \
        LOOP(type, (int32_t)n);                                                                    \
        LOOP(type, (uint32_t)n);                                                                   \
        LOOP(type, a > -1 && a < 0x1p32 ? (uint32_t)a % 1000003 : 0);                              \
        LOOP(type, a > -1 && a < 0x1p64 ? (uint64_t)a % 1000003 : 0);                              \
        LOOP(type, a >= -0x1p63 && a < 0x1p63 ? (int64_t)a % 1000003 : 0);                         \
        IN_LANES(type, a * b - c);                                                                 \
        IN_LANES(type, a / b);                                                                     \
        IN_LANES(type, (a < b) + 2 * (a == 0));                                                    \
        IN_LANES(type, EACH(fma, a, b, c));                                                        \
        IN_LANES(type, EACH(sqrt, EACH(abs, a)));                                                  \
        IN_LANES(type, EACH(floor, a));                                                            \
        IN_LANES(type, EACH(maximum, a, b));                                                       \
        IN_LANES(type, *(other##_lanes *)&other##_in[0][i]);                                       \
        IN_LANES(type, n);                                                                         \
        IN_LANES(type, (unsigned_longs)n);                                                         \
        IN_LANES(type, AS(n, words));                                                              \
    }
DEFINE_CHECKS(float, f, double)
DEFINE_CHECKS(double, , float)

int main(void)
{
    fill_float();
    fill_double();
    /* Numbers next to a tie between two floats show a conversion that rounds twice. */
    for (int i = 0; i < COUNT; i++)
        whole[i] = i % 2 ? random_bits() >> i / 2 % 64
                         : (random_bits() << 40 | 1ULL << 39) / (i % 8 / 4 + 1) + i % 3 - 1;
    check_float();
    check_double();
    puts("These depend on the library:");
    LOOP(double, sin(a) + pow(b, c));
    LOOP(float, expf(a) + logf(b));
    LOOP(double, cimag((a + b * I) * (c + I) / (b + c * I)));
    return 0;
}
