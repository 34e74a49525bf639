/* Negation, fabs, copysign and integer operations change only the sign bit, also of a NaN. The
 * neg.fmt instruction of a MIPS FPU does not, and qemu hides that. mips_fpu.test runs this
 * under the kernel's FPU emulator. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int failure_count;

/* The volatile pointers keep each operand and result in a floating-point register. */
#define DEFINE_CHECKS(type, integer, suffix)                                                       \
    typedef type type##_vector __attribute__((vector_size(16)));                                   \
    static const integer type##_sign = (integer)1 << (8 * sizeof(type) - 1);                       \
    static integer get_##type##_bits(type value)                                                   \
    {                                                                                              \
        integer bits;                                                                              \
        memcpy(&bits, &value, sizeof bits);                                                        \
        return bits;                                                                               \
    }                                                                                              \
    static type make_##type(integer bits)                                                          \
    {                                                                                              \
        type value;                                                                                \
        memcpy(&value, &bits, sizeof value);                                                       \
        return value;                                                                              \
    }                                                                                              \
    static type negate_##type(type x)                                                              \
    {                                                                                              \
        return -x;                                                                                 \
    }                                                                                              \
    static type negate_##type##_lane(type x)                                                       \
    {                                                                                              \
        volatile type##_vector negated = -(type##_vector){x, x};                                   \
        return negated[1];                                                                         \
    }                                                                                              \
    static type flip_##type##_sign(type x)                                                         \
    {                                                                                              \
        return make_##type(get_##type##_bits(x) ^ type##_sign);                                    \
    }                                                                                              \
    static type clear_##type##_sign(type x)                                                        \
    {                                                                                              \
        return __builtin_fabs##suffix(x);                                                          \
    }                                                                                              \
    static type copy_##type##_sign(type x)                                                         \
    {                                                                                              \
        return __builtin_copysign##suffix(x, -1);                                                  \
    }                                                                                              \
    static void check_##type(integer bits)                                                         \
    {                                                                                              \
        type (*volatile operations[])(type) = {negate_##type, negate_##type##_lane,                \
                                               flip_##type##_sign, clear_##type##_sign,            \
                                               copy_##type##_sign};                                \
        integer flipped = bits ^ type##_sign;                                                      \
        integer expected[] = {flipped, flipped, flipped, bits & ~type##_sign, bits | type##_sign}; \
        for (int i = 0; i < 5; i++) {                                                              \
            integer actual = get_##type##_bits(operations[i](make_##type(bits)));                  \
            if (actual != expected[i]) {                                                           \
                printf("operation %d on %llx gave %llx\n", i, 0ULL + bits, 0ULL + actual);         \
                failure_count++;                                                                   \
            }                                                                                      \
        }                                                                                          \
    }
DEFINE_CHECKS(float, uint32_t, f)
DEFINE_CHECKS(double, uint64_t, )

int main(void)
{
    static const uint32_t floats[] = {0x7fc00123, 0xffc00123, 0x7f800123,
                                      0xff800123, 0,          0x3f800000};
    static const uint64_t doubles[] = {
        0x7ff8000000000123, 0xfff8000000000123, 0x7ff0000000000123, 0xfff0000000000123, 0,
        0x3ff0000000000000};
    for (int i = 0; i < 6; i++) {
        check_float(floats[i]);
        check_double(doubles[i]);
    }
    if (!failure_count)
        puts("ok");
    return failure_count != 0;
}
