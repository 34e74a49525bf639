/* The libm functions that are instructions of the format. */
#include <math.h>

#define DEFINE_FUNCTIONS(type, suffix)                                                             \
    DEFINE_UNARY(type, sqrt##suffix, sqrt)                                                         \
    DEFINE_UNARY(type, fabs##suffix, abs)                                                          \
    DEFINE_UNARY(type, floor##suffix, floor)                                                       \
    DEFINE_UNARY(type, ceil##suffix, ceil)                                                         \
    DEFINE_UNARY(type, trunc##suffix, trunc)                                                       \
    DEFINE_UNARY(type, rint##suffix, roundeven)                                                    \
    DEFINE_UNARY(type, nearbyint##suffix, roundeven)                                               \
    DEFINE_UNARY(type, roundeven##suffix, roundeven)                                               \
    weak type copysign##suffix(type magnitude, type sign)                                          \
    {                                                                                              \
        return __builtin_elementwise_copysign(magnitude, sign);                                    \
    }                                                                                              \
    weak type fma##suffix(type x, type y, type z)                                                  \
    {                                                                                              \
        return __builtin_elementwise_fma(x, y, z);                                                 \
    }

#define DEFINE_UNARY(type, name, operation)                                                        \
    weak type name(type x)                                                                         \
    {                                                                                              \
        return __builtin_elementwise_##operation(x);                                               \
    }

DEFINE_FUNCTIONS(double, )
DEFINE_FUNCTIONS(float, f)
