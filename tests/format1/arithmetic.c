/* Every instruction that computes, on scalars and vectors. Each runs on all pairs of some awkward
 * values, and the program prints a hash of the results for each type. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SCALAR(name, type) typedef type name, lane_of_##name
#define VECTOR(name, lane, count)                                                                  \
    typedef lane name __attribute__((ext_vector_type(count))), lane_of_##name
/* C does not widen these four before it computes. */
SCALAR(u8, unsigned _BitInt(8));
SCALAR(u16, unsigned _BitInt(16));
SCALAR(s8, signed _BitInt(8));
SCALAR(s16, signed _BitInt(16));
SCALAR(u32, uint32_t);
SCALAR(u64, uint64_t);
SCALAR(s32, int32_t);
SCALAR(s64, int64_t);
SCALAR(f32, float);
SCALAR(f64, double);
VECTOR(u8x4, uint8_t, 4);
VECTOR(u8x16, uint8_t, 16);
VECTOR(u16x4, uint16_t, 4);
VECTOR(s16x4, int16_t, 4);
VECTOR(u32x4, u32, 4);
VECTOR(s32x4, s32, 4);
VECTOR(u64x2, u64, 2);
VECTOR(s64x2, s64, 2);
VECTOR(f32x2, f32, 2);
VECTOR(f32x4, f32, 4);
VECTOR(f64x2, f64, 2);

#define EACH(name) __builtin_elementwise_##name
#define CONVERT __builtin_convertvector

/* X(name, the operands' type, the result's type, an expression of a, b and c) */
/* clang-format off */
#define ON_UNSIGNED(X, name, value) X(name, u8, u8, value) ON_WIDE(X, name, value)
#define ON_WIDE(X, name, value) X(name, u16, u16, value) X(name, u32, u32, value) \
    X(name, u64, u64, value) X(name, u16x4, u16x4, value) X(name, u64x2, u64x2, value)
#define ON_SIGNED(X, name, value) X(name, s8, s8, value) X(name, s16, s16, value) \
    X(name, s32, s32, value) X(name, s64, s64, value) X(name, s16x4, s16x4, value) \
    X(name, s64x2, s64x2, value)
#define ON_FLOATS(X, name, value) X(name, f32, f32, value) X(name, f64, f64, value) \
    X(name, f32x4, f32x4, value) X(name, f64x2, f64x2, value)

#define BITS (8 * sizeof(Lane))
#define DIVISOR ((b | (T)1) & ~(T)2) /* Neither 0 nor -1. */
#define COUNT (b & (T)(BITS - 1))
#define BELOW(limit) (EACH(abs)(a) < (T)(limit) ? a : (T)1)

#define OPERATIONS(X) \
    ON_UNSIGNED(X, add, a + b) ON_UNSIGNED(X, sub, a - b) ON_UNSIGNED(X, mul, a * b) \
    ON_UNSIGNED(X, udiv, a / DIVISOR) ON_SIGNED(X, sdiv, a / DIVISOR) \
    ON_UNSIGNED(X, urem, a % DIVISOR) ON_SIGNED(X, srem, a % DIVISOR) \
    ON_UNSIGNED(X, shl, a << COUNT) ON_UNSIGNED(X, lshr, a >> COUNT) ON_SIGNED(X, ashr, a >> COUNT) \
    ON_UNSIGNED(X, and, a & b) ON_UNSIGNED(X, or, a | b) ON_UNSIGNED(X, xor, a ^ b) \
    ON_UNSIGNED(X, umin, EACH(min)(a, b)) ON_UNSIGNED(X, umax, EACH(max)(a, b)) \
    ON_SIGNED(X, smin, EACH(min)(a, b)) ON_SIGNED(X, smax, EACH(max)(a, b)) \
    ON_UNSIGNED(X, uadd_saturate, EACH(add_sat)(a, b)) \
    ON_UNSIGNED(X, usub_saturate, EACH(sub_sat)(a, b)) \
    ON_SIGNED(X, sadd_saturate, EACH(add_sat)(a, b)) \
    ON_SIGNED(X, ssub_saturate, EACH(sub_sat)(a, b)) \
    X(multiply_high, u64, u64, (u64)((unsigned __int128)a * b >> 64)) \
    ON_SIGNED(X, abs, EACH(abs)(a)) \
    ON_UNSIGNED(X, leading_zeros, EACH(clzg)(a, (T)BITS)) \
    ON_UNSIGNED(X, trailing_zeros, EACH(ctzg)(a, (T)BITS)) \
    ON_UNSIGNED(X, count_ones, EACH(popcount)(a)) \
    X(swap_bytes, u16, u16, __builtin_bswap16(a)) X(swap_bytes, u32, u32, __builtin_bswap32(a)) \
    X(swap_bytes, u64, u64, __builtin_bswap64(a)) X(swap_bytes, u16x4, u16x4, a << 8 | a >> 8) \
    ON_UNSIGNED(X, reverse_bits, EACH(bitreverse)(a)) \
    ON_UNSIGNED(X, funnel_left, EACH(fshl)(a, b, c)) \
    ON_UNSIGNED(X, funnel_right, EACH(fshr)(a, b, c)) \
    ON_UNSIGNED(X, select_below, a < b ? c : a) ON_SIGNED(X, select_less, a < b ? c : a) \
    ON_FLOATS(X, fadd, a + b) ON_FLOATS(X, fsub, a - b) ON_FLOATS(X, fmul, a * b) \
    ON_FLOATS(X, fdiv, a / b) ON_FLOATS(X, fma, EACH(fma)(a, b, c)) ON_FLOATS(X, unfused, a * b + c) \
    ON_FLOATS(X, fneg, -a) ON_FLOATS(X, fabs, EACH(abs)(a)) \
    ON_FLOATS(X, copy_sign, EACH(copysign)(a, b)) ON_FLOATS(X, sqrt, EACH(sqrt)(a)) \
    ON_FLOATS(X, round_down, EACH(floor)(a)) ON_FLOATS(X, round_up, EACH(ceil)(a)) \
    ON_FLOATS(X, round_to_zero, EACH(trunc)(a)) ON_FLOATS(X, round_to_even, EACH(roundeven)(a)) \
    ON_FLOATS(X, select_float, a < b ? c : a) \
    X(truncate, u64, u8, (u8)(a * b >> 9)) X(truncate, u32x4, u8x4, CONVERT(a, u8x4)) \
    X(zero_extend, u8, u32, a) X(zero_extend, u32, u64, a) \
    X(zero_extend, u16x4, u32x4, CONVERT(a, u32x4)) \
    X(sign_extend, s8, s32, a) X(sign_extend, s16, s64, a) X(sign_extend, s32, s64, a) \
    X(sign_extend, s16x4, s32x4, CONVERT(a, s32x4)) \
    X(fnarrow, f64, f32, (f32)a) X(fnarrow, f64x2, f32x2, CONVERT(a, f32x2)) \
    X(fwiden, f32, f64, a) X(fwiden, f32x2, f64x2, CONVERT(a, f64x2)) \
    X(to_unsigned, f32, u32, (u32)EACH(abs)(BELOW(0x1p32))) \
    X(to_unsigned, f64, u64, (u64)EACH(abs)(BELOW(0x1p64))) \
    X(to_unsigned, f32x4, u32x4, CONVERT(EACH(abs)(BELOW(0x1p32)), u32x4)) \
    X(to_signed, f32, s64, (s64)BELOW(0x1p63)) X(to_signed, f64, s32, (s32)BELOW(0x1p31)) \
    X(to_signed, f64x2, s64x2, CONVERT(BELOW(0x1p63), s64x2)) \
    X(from_unsigned, u32, f64, a) X(from_unsigned, u64, f32, (f32)a) \
    X(from_unsigned, u32x4, f32x4, CONVERT(a, f32x4)) \
    X(from_signed, s32, f32, (f32)a) X(from_signed, s64, f64, (f64)a) \
    X(from_signed, s64x2, f64x2, CONVERT(a, f64x2)) \
    X(reinterpret, u64, u16x4, __builtin_bit_cast(u16x4, a + b) * 3) \
    X(reinterpret, s32, u32, __builtin_bit_cast(u32, (f32)a) + 1) \
    X(reinterpret, u8x16, u32x4, __builtin_bit_cast(u32x4, a + b) * 3) \
    X(vector, u32, u32x4, ((u32x4){a, b, 7, c} * (u32x4){1, 2, 3, 4})) \
    X(get_lane, u8x16, u8, (a + c)[b[0] % 16]) X(get_lane, f64x2, f64, (a + b)[1]) \
    X(set_lane, u32x4, u32x4, (a[b[0] % 4] = c[1], a)) \
    X(shuffle, u32x4, u32x4, __builtin_shufflevector(a, b, 7, 0, 5, 0)) \
    X(shuffle, u8x16, u8x4, __builtin_shufflevector(a, b, 31, 2, 16, 9)) \
    X(shuffle, f32x2, f32x4, __builtin_shufflevector(a, b, 3, 0, 1, 2))
/* clang-format on */

#define DEFINE(name, Operand, Result, value)                                                       \
    static void name##_##Operand(void *result, const void *operands)                               \
    {                                                                                              \
        typedef Operand T;                                                                         \
        typedef lane_of_##Operand Lane;                                                            \
        T a = ((const T *)operands)[0], b = ((const T *)operands)[1],                              \
          c = ((const T *)operands)[2];                                                            \
        *(Result *)result = (value);                                                               \
    }
OPERATIONS(DEFINE)

struct type {
    uint8_t size, lane_size;
    bool is_float;
};

#define DESCRIBE(T) {sizeof(T), sizeof(lane_of_##T), (lane_of_##T)0.5 != 0}
#define ROW(name, Operand, Result, value)                                                          \
    {#name, #Operand, name##_##Operand, DESCRIBE(Operand), DESCRIBE(Result)},
static const struct operation {
    const char *name, *type_name;
    void (*run)(void *result, const void *operands);
    struct type operand, result;
} operations[] = {OPERATIONS(ROW)};

enum { VALUES = 16, LARGEST = 16 };

static void pick(struct type type, unsigned which, uint8_t *lane)
{
    static const volatile double reals[VALUES] = {
        0.0,  -0.0,     1.0,       -1.5,  2.5,      0.1,  -1.0 / 3,        3.5e9,
        1e19, -7.25e14, 0x1p-1074, 1e-40, 0x1p1023, -0.5, __builtin_inf(), __builtin_nan("")};
    static const volatile u64 patterns[VALUES - 3] = {0,
                                                      1,
                                                      2,
                                                      7,
                                                      33,
                                                      -1,
                                                      -2,
                                                      -100,
                                                      0xff00,
                                                      1ULL << 32,
                                                      0x9e3779b97f4a7c15,
                                                      0x0123456789abcdef,
                                                      0x8000008000000001};
    which %= VALUES;
    u64 top = 1ULL << (8 * type.lane_size - 1);
    u64 bits = which < VALUES - 3 ? patterns[which] : top + which - (VALUES - 2);
    if (type.is_float)
        bits = type.lane_size == sizeof(f32) ? __builtin_bit_cast(u32, (f32)reals[which])
                                             : __builtin_bit_cast(u64, (f64)reals[which]);
    memcpy(lane, &bits, type.lane_size);
}

static u32 hash;

static void note(u64 bits)
{
    for (int i = 0; i < 8; i++)
        hash = (hash ^ (uint8_t)(bits >> 8 * i)) * 16777619;
}

/* One NaN is as good as another. */
static void note_lanes(struct type type, const uint8_t *lanes)
{
    for (unsigned at = 0; at < type.size; at += type.lane_size) {
        u64 bits = 0;
        memcpy(&bits, lanes + at, type.lane_size);
        bool is_nan = type.lane_size == sizeof(f32) ? (u32)bits << 1 > 0xff000000
                                                    : bits << 1 > 0xffe0000000000000;
        note(type.is_float && is_nan ? 1 : bits);
    }
}

static void try_all_pairs(const struct operation *operation)
{
    struct type type = operation->operand;
    _Alignas(LARGEST) uint8_t values[2 * VALUES * LARGEST], operands[3 * LARGEST], result[LARGEST];
    for (unsigned i = 0; i < 2 * VALUES; i++)
        pick(type, i, values + i * type.lane_size);
    for (unsigned i = 0; i < VALUES * VALUES; i++) {
        const unsigned first_lanes[] = {i % VALUES, i / VALUES, (i * 5 + i / VALUES * 3) % VALUES};
        for (unsigned j = 0; j < 3; j++)
            memcpy(operands + j * type.size, values + first_lanes[j] * type.lane_size, type.size);
        operation->run(result, operands);
        note_lanes(operation->result, result);
    }
}

/* variants.ll has what C cannot say, and reports through these. */
void compare_integers(s32 a, s32 b);
void compare_floats(f64 a, f64 b);
void compute_on_bits(s32 a, s32 b);
void keep_promises(s32 multiple_of_8, s32 below_8);
void compute_loosely(f64 nine, f64 four);
void use_odd_vectors(s32 a, s32 b);

void show_bit(s32 bit)
{
    putchar('0' + bit);
}

void show(s32 number)
{
    printf(" %d", number);
}

static void show_variants(void)
{
    static const volatile s32 integers[][2] = {{5, 5}, {-1, 2}, {2, -1}, {2, 4}, {4, 3}};
    static const volatile f64 reals[][2] = {{9, 4}, {4, 9}, {0.0, -0.0}, {1, __builtin_nan("")}};
    static const volatile s32 forty = 40, three = 3;
    for (size_t i = 0; i < sizeof integers / sizeof *integers; i++) {
        printf("\ncompare %d %d: ", integers[i][0], integers[i][1]);
        compare_integers(integers[i][0], integers[i][1]);
        printf(", their last bits: ");
        compute_on_bits(integers[i][0], integers[i][1]);
    }
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++) {
        printf("\nfcompare: ");
        compare_floats(reals[i][0], reals[i][1]);
    }
    printf("\npromises:");
    keep_promises(forty, three);
    printf("\nloosely:");
    compute_loosely(reals[0][0], reals[0][1]);
    printf("\nodd vectors:");
    use_odd_vectors(forty, three);
    putchar('\n');
}

int main(void)
{
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        if (i == 0 || strcmp(operations[i].name, operations[i - 1].name) != 0)
            printf("%s%s", i ? "\n" : "", operations[i].name);
        hash = 2166136261;
        try_all_pairs(&operations[i]);
        printf(" %s:%08x", operations[i].type_name, hash);
    }
    show_variants();
}
