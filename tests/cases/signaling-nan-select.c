/* Expected: a comparison with a signaling NaN is false, so `x > 2 ? x : 2` is 2. */
#include <stdio.h>

enum { LENGTH = 64 };

#define DEFINE_CHECK(name, type, signaling_nan, expression)                                        \
    __attribute__((noinline)) static void clamp_##name(type *values, int count)                    \
    {                                                                                              \
        for (int i = 0; i < count; i++) {                                                          \
            type x = values[i];                                                                    \
            values[i] = expression;                                                                \
        }                                                                                          \
    }                                                                                              \
    static int count_failures_##name(int count)                                                    \
    {                                                                                              \
        static volatile type nan = signaling_nan;                                                  \
        type values[LENGTH];                                                                       \
        for (int i = 0; i < count; i++)                                                            \
            values[i] = nan;                                                                       \
        clamp_##name(values, count);                                                               \
        int failure_count = 0;                                                                     \
        for (int i = 0; i < count; i++)                                                            \
            failure_count += values[i] != 2;                                                       \
        return failure_count;                                                                      \
    }

DEFINE_CHECK(float_max, float, __builtin_nansf(""), 2 < x ? x : 2)
DEFINE_CHECK(float_min, float, __builtin_nansf(""), x < 2 ? x : 2)
DEFINE_CHECK(double_max, double, __builtin_nans(""), !(x >= 2) ? 2 : x)
DEFINE_CHECK(double_min, double, __builtin_nans(""), x <= 2 ? x : 2)

int main(void)
{
    static volatile int count = LENGTH - 1; /* Both a vector loop and a scalar loop run. */
    int failure_count = count_failures_float_max(count) + count_failures_float_min(count)
        + count_failures_double_max(count) + count_failures_double_min(count);
    return failure_count ? printf("%d failures\n", failure_count), 1 : puts("ok") < 0;
}
