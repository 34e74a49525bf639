/* Division by a constant, as a multiplication by its reciprocal (Granlund and Montgomery). */
#include "translate/builtin/legalize/expand.h"

/* floor(2^exponent / divisor) modulo 2^64, with the remainder. */
struct reciprocal {
    uint64_t quotient, remainder;
};

static struct reciprocal divide_power_of_two(unsigned exponent, uint64_t divisor)
{
    struct reciprocal result = {.remainder = 1};
    for (unsigned i = 0; i < exponent; i++) {
        bool is_set = result.remainder >= divisor - result.remainder;
        result.remainder = 2 * result.remainder - (is_set ? divisor : 0);
        result.quotient = 2 * result.quotient + is_set;
    }
    return result;
}

static node_id divide_unsigned(struct ir_function *function, node_id dividend, uint64_t divisor)
{
    unsigned bits = get_type_bits(get_type(function, dividend));
    unsigned shift = get_bit_width(divisor) - 1;
    if (is_power_of_two(divisor))
        return build_immediate(function, IR_LSHR, dividend, shift);

    /* The rounded-up multiplier is exact while its error times the dividend is below 2^exponent. */
    struct reciprocal reciprocal = divide_power_of_two(bits + shift, divisor);
    unsigned error_width = get_bit_width(divisor - reciprocal.remainder);
    if (error_width + get_node(function, dividend)->width <= bits + shift) {
        node_id high =
            build_immediate(function, IR_UMUL_HIGH, dividend, (int64_t)(reciprocal.quotient + 1));
        return build_immediate(function, IR_LSHR, high, shift);
    }
    if (divisor % 2 == 0)
        return divide_unsigned(function, build_immediate(function, IR_LSHR, dividend, 1),
                               divisor / 2);
    /* The multiplier has one bit more than the type, which an addition supplies. */
    uint64_t multiplier = divide_power_of_two(bits + shift + 1, divisor).quotient + 1;
    node_id high = build_immediate(function, IR_UMUL_HIGH, dividend, (int64_t)multiplier);
    node_id half =
        build_immediate(function, IR_LSHR, build_binary(function, IR_SUB, dividend, high), 1);
    return build_immediate(function, IR_LSHR, build_binary(function, IR_ADD, half, high), shift);
}

static node_id divide_signed(struct ir_function *function, node_id dividend, uint64_t magnitude)
{
    unsigned bits = get_type_bits(get_type(function, dividend));
    unsigned shift = get_bit_width(magnitude) - 1;
    if (get_node(function, dividend)->width < bits || magnitude == 1)
        return divide_unsigned(function, dividend, magnitude);
    if (is_power_of_two(magnitude)) {
        node_id sign =
            shift > 1 ? build_immediate(function, IR_ASHR, dividend, bits - 1) : dividend;
        node_id bias = build_immediate(function, IR_LSHR, sign, bits - shift);
        return build_immediate(function, IR_ASHR, build_binary(function, IR_ADD, dividend, bias),
                               shift);
    }

    struct reciprocal reciprocal = divide_power_of_two(bits + shift - 1, magnitude);
    bool is_precise = get_bit_width(magnitude - reciprocal.remainder) <= shift;
    if (!is_precise)
        reciprocal = divide_power_of_two(bits + shift, magnitude);
    node_id high =
        build_immediate(function, IR_SMUL_HIGH, dividend, (int64_t)(reciprocal.quotient + 1));
    /* The longer multiplier is negative as a signed number, which this corrects. */
    if (!is_precise)
        high = build_binary(function, IR_ADD, high, dividend);
    node_id floor = build_immediate(function, IR_ASHR, high, shift - is_precise);
    return build_binary(function, IR_ADD, floor,
                        build_immediate(function, IR_LSHR, dividend, bits - 1));
}

/* An odd number has an inverse modulo 2^64. Each of Newton's steps doubles its correct bits. */
node_id build_exact_division(struct ir_function *function, bool is_signed, node_id dividend,
                             int64_t divisor)
{
    unsigned shift = (unsigned)__builtin_ctzll((uint64_t)divisor);
    uint64_t bits = (uint64_t)divisor & get_low_mask(get_type_bits(get_type(function, dividend)));
    uint64_t odd = is_signed ? (uint64_t)(divisor >> shift) : bits >> shift, inverse = odd;
    while (odd * inverse != 1)
        inverse *= 2 - odd * inverse;
    return build_immediate(
        function, IR_MUL, build_immediate(function, is_signed ? IR_ASHR : IR_LSHR, dividend, shift),
        (int64_t)inverse);
}

node_id expand_division_by_constant(struct ir_function *function, struct operation operation)
{
    int64_t divisor;
    if (operation.opcode < IR_UDIV || operation.opcode > IR_SREM
        || !get_constant(function, operation.operands[1], &divisor) || !divisor)
        return NULL_NODE;

    node_id dividend = operation.operands[0];
    bool is_signed = operation.opcode == IR_SDIV || operation.opcode == IR_SREM;
    bool is_negative = is_signed && divisor < 0;
    uint64_t magnitude = (is_negative ? -(uint64_t)divisor : (uint64_t)divisor)
        & get_low_mask(get_type_bits(operation.type));
    if (operation.opcode == IR_UREM && is_power_of_two(magnitude))
        return build_immediate(function, IR_AND, dividend, (int64_t)(magnitude - 1));

    node_id quotient = (is_signed ? divide_signed : divide_unsigned)(function, dividend, magnitude);
    if (operation.opcode <= IR_SDIV)
        return is_negative ? build_negation(function, quotient) : quotient;
    return build_binary(function, IR_SUB, dividend,
                        build_immediate(function, IR_MUL, quotient, (int64_t)magnitude));
}
