/* Math functions that code generators call and that musl omits, or gets wrong in rare cases. */
#include "translate/runtime/headers/musl_math.h"

double rint(double value);
float rintf(float value);
double pexe_musl_fma(double a, double b, double c);

/* There is one rounding mode. */
#define SAME_AS_RINT(name)                                                                         \
    double name(double value);                                                                     \
    float name##f(float value);                                                                    \
    double name(double value)                                                                      \
    {                                                                                              \
        return rint(value);                                                                        \
    }                                                                                              \
    float name##f(float value)                                                                     \
    {                                                                                              \
        return rintf(value);                                                                       \
    }
SAME_AS_RINT(roundeven)
SAME_AS_RINT(nearbyint)

double fma(double a, double b, double c);
float fmaf(float a, float b, float c);

/* A product that underflows to zero keeps its sign. */
double fma(double a, double b, double c)
{
    return c == 0 && a != 0 && b != 0 ? a * b : pexe_musl_fma(a, b, c);
}

/* The product is exact as a double. An inexact sum is moved to its odd neighbour, so that the
 * second rounding cannot meet a false tie, even among subnormals. */
float fmaf(float a, float b, float c)
{
    double product = (double)a * b, sum = product + c, from_c = sum - product;
    double error = (product - (sum - from_c)) + (c - from_c);
    uint64_t bits = asuint64(sum);
    if ((error < 0 || error > 0) && bits % 2 == 0)
        bits += (error < 0) == (sum < 0) ? 1 : -1;
    return (float)asdouble(bits);
}
