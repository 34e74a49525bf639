/* All that the third-party math files need of musl's headers. There are no exception flags. */
#pragma once

#include <float.h>
#include <stdint.h>

typedef float float_t;
typedef double double_t;

#define hidden __attribute__((visibility("hidden")))
#define FORCE_EVAL(value) (void)0
#define predict_false(condition) __builtin_expect(condition, 0)
#define eval_as_float(value) (value)
#define eval_as_double(value) (value)
#define isnan __builtin_isnan
#define signbit !!__builtin_signbit
#define a_clz_64 __builtin_clzll
#define REINTERPRET(from, to, value)                                                               \
    ((union {                                                                                      \
        from source;                                                                               \
        to result;                                                                                 \
    }){value})                                                                                     \
        .result
#define asuint(value) REINTERPRET(float, uint32_t, value)
#define asfloat(value) REINTERPRET(uint32_t, float, value)
#define asuint64(value) REINTERPRET(double, uint64_t, value)
#define asdouble(value) REINTERPRET(uint64_t, double, value)
#define __math_invalid(value) (((value) - (value)) / ((value) - (value)))
#define __math_invalidf __math_invalid

double scalbn(double value, int exponent);
