/* C23's bit utilities, which musl lacks. */
#ifndef __STDC_VERSION_STDBIT_H__
#define __STDC_VERSION_STDBIT_H__ 202311L

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define __STDC_ENDIAN_LITTLE__ __ORDER_LITTLE_ENDIAN__
#define __STDC_ENDIAN_BIG__ __ORDER_BIG_ENDIAN__
#define __STDC_ENDIAN_NATIVE__ __BYTE_ORDER__

/* The expression sees the value once, as __x, with its width __n and its complement __y. */
#define __stdc_with(type, value, expression)                                                       \
    __extension__({                                                                                \
        __auto_type __given = (value);                                                             \
        __typeof_unqual__(__given) __x = __given, __y = (__typeof__(__x))~__x;                     \
        int __n = __builtin_popcountg(__x) + __builtin_popcountg(__y);                             \
        (void)__n;                                                                                 \
        (type)(expression);                                                                        \
    })

#define stdc_leading_zeros(x) __stdc_with(unsigned, x, __builtin_clzg(__x, __n))
#define stdc_leading_ones(x) __stdc_with(unsigned, x, __builtin_clzg(__y, __n))
#define stdc_trailing_zeros(x) __stdc_with(unsigned, x, __builtin_ctzg(__x, __n))
#define stdc_trailing_ones(x) __stdc_with(unsigned, x, __builtin_ctzg(__y, __n))
#define stdc_first_leading_zero(x) __stdc_with(unsigned, x, __builtin_clzg(__y, -1) + 1)
#define stdc_first_leading_one(x) __stdc_with(unsigned, x, __builtin_clzg(__x, -1) + 1)
#define stdc_first_trailing_zero(x) __stdc_with(unsigned, x, __builtin_ctzg(__y, -1) + 1)
#define stdc_first_trailing_one(x) __stdc_with(unsigned, x, __builtin_ctzg(__x, -1) + 1)
#define stdc_count_zeros(x) __stdc_with(unsigned, x, __builtin_popcountg(__y))
#define stdc_count_ones(x) __stdc_with(unsigned, x, __builtin_popcountg(__x))
#define stdc_has_single_bit(x) __stdc_with(bool, x, __builtin_popcountg(__x) == 1)
#define stdc_bit_width(x) __stdc_with(unsigned, x, __n - __builtin_clzg(__x, __n))
#define stdc_bit_floor(x)                                                                          \
    __stdc_with(__typeof__(__x), x, __x ? (__typeof__(__x))1 << (__n - 1 - __builtin_clzg(__x)) : 0)
#define stdc_bit_ceil(x)                                                                           \
    __stdc_with(__typeof__(__x), x,                                                                \
                __x > 1 ? (__typeof__(__x))2 << (__n - 1 - __builtin_clzg(--__x)) : 1)

#define __stdc_define(result, name, suffix, type)                                                  \
    static __inline__ result name##suffix(type __value)                                            \
    {                                                                                              \
        return name(__value);                                                                      \
    }
#define __stdc_define_all(suffix, type)                                                            \
    __stdc_define(unsigned, stdc_leading_zeros, suffix,                                            \
                  type) __stdc_define(unsigned, stdc_leading_ones, suffix, type)                   \
        __stdc_define(unsigned, stdc_trailing_zeros, suffix,                                       \
                      type) __stdc_define(unsigned, stdc_trailing_ones, suffix, type)              \
            __stdc_define(unsigned, stdc_first_leading_zero, suffix, type)                         \
                __stdc_define(unsigned, stdc_first_leading_one, suffix, type)                      \
                    __stdc_define(unsigned, stdc_first_trailing_zero, suffix, type)                \
                        __stdc_define(unsigned, stdc_first_trailing_one, suffix, type)             \
                            __stdc_define(unsigned, stdc_count_zeros, suffix, type)                \
                                __stdc_define(unsigned, stdc_count_ones, suffix, type)             \
                                    __stdc_define(bool, stdc_has_single_bit, suffix, type)         \
                                        __stdc_define(unsigned, stdc_bit_width, suffix, type)      \
                                            __stdc_define(type, stdc_bit_floor, suffix, type)      \
                                                __stdc_define(type, stdc_bit_ceil, suffix, type)

/* clang-format off */
__stdc_define_all(_uc, unsigned char)
__stdc_define_all(_us, unsigned short)
__stdc_define_all(_ui, unsigned)
__stdc_define_all(_ul, unsigned long)
__stdc_define_all(_ull, unsigned long long)
/* clang-format on */

#endif
