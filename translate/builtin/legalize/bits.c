/* Bit counts, bit reversal and funnel shifts. */
#include "translate/builtin/legalize/expand.h"

/* Groups of `size` bits alternate between set, from bit 0 on, and clear. */
static int64_t get_alternating_mask(unsigned size)
{
    return (int64_t)(UINT64_MAX / (get_low_mask(size) + 2));
}

static node_id count_ones(struct ir_function *function, node_id value)
{
    for (unsigned size = 1; size <= 4; size *= 2) {
        int64_t mask = get_alternating_mask(size);
        node_id low = build_immediate(function, IR_AND, value, mask);
        node_id high = build_immediate(function, IR_LSHR, value, size);
        value = build_binary(function, IR_ADD, low, build_immediate(function, IR_AND, high, mask));
    }
    node_id sums = build_immediate(function, IR_MUL, value, (int64_t)(UINT64_MAX / 0xFF));
    return build_immediate(function, IR_LSHR, sums, get_type_bits(get_type(function, value)) - 8);
}

static node_id reverse_bits(struct ir_function *function, enum ir_type type, node_id value)
{
    value = build_unary(function, IR_SWAP_BYTES, type, value);
    for (unsigned size = 1; size <= 4; size *= 2) {
        int64_t mask = get_alternating_mask(size);
        node_id low = build_immediate(function, IR_AND, value, mask);
        node_id high = build_immediate(function, IR_LSHR, value, size);
        low = build_immediate(function, IR_SHL, low, size);
        value = build_binary(function, IR_OR, low, build_immediate(function, IR_AND, high, mask));
    }
    return value;
}

static node_id count_trailing_zeros(struct ir_function *function, enum ir_type type, node_id value)
{
    if (is_legal(function->target, IR_REVERSE_BITS, type))
        return build_unary(function, IR_LEADING_ZEROS, type,
                           build_unary(function, IR_REVERSE_BITS, type, value));
    node_id inverse = build_immediate(function, IR_XOR, value, -1);
    node_id below_lowest =
        build_binary(function, IR_AND, inverse, build_immediate(function, IR_ADD, value, -1));
    node_id leading = build_unary(function, IR_LEADING_ZEROS, type, below_lowest);
    return build_binary(function, IR_SUB, make_constant(function, type, get_type_bits(type)),
                        leading);
}

node_id expand_bit_operation(struct ir_function *function, struct operation operation)
{
    node_id value = operation.operands[0];
    switch (operation.opcode) {
    case IR_COUNT_ONES: return count_ones(function, value);
    case IR_REVERSE_BITS: return reverse_bits(function, operation.type, value);
    case IR_TRAILING_ZEROS: return count_trailing_zeros(function, operation.type, value);
    default: return NULL_NODE;
    }
}

node_id build_funnel_shift(struct ir_function *function, bool is_left, node_id high, node_id low,
                           node_id count)
{
    enum ir_type type = get_type(function, high);
    unsigned bits = get_type_bits(type);
    if (high == low && is_legal(function->target, IR_ROTATE_RIGHT, type))
        return build_binary(function, IR_ROTATE_RIGHT, high,
                            is_left ? build_negation(function, count) : count);

    /* `main_part` supplies most bits for a small count, and all of them for 0. */
    enum ir_opcode forward = is_left ? IR_SHL : IR_LSHR, backward = is_left ? IR_LSHR : IR_SHL;
    node_id main_part = is_left ? high : low, other_part = is_left ? low : high;
    count = build_immediate(function, IR_AND, count, bits - 1);
    int64_t constant;
    if (!get_constant(function, count, &constant)) {
        other_part = build_immediate(function, backward, other_part, 1);
        other_part = build_binary(function, backward, other_part,
                                  build_immediate(function, IR_XOR, count, bits - 1));
    } else if (constant) {
        other_part = build_immediate(function, backward, other_part, bits - constant);
    } else {
        return main_part;
    }
    return build_binary(function, IR_OR, build_binary(function, forward, main_part, count),
                        other_part);
}
