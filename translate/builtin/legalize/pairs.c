/* 64-bit integers on a 32-bit target, where every i64 value is a pair of i32 halves. */
#include "translate/builtin/legalize/expand.h"

struct halves {
    node_id low, high;
};

static struct halves split_pair(const struct ir_function *function, node_id pair)
{
    const struct ir_node *node = get_node(function, pair);
    return node->opcode == IR_PAIR ? (struct halves){node->operands[0], node->operands[1]}
                                   : (struct halves){};
}

static node_id extend_word(struct ir_function *function, node_id word)
{
    return make_pair(function, word, make_i32(function, 0));
}

static node_id add_or_subtract(struct ir_function *function, enum ir_opcode opcode, struct halves a,
                               struct halves b)
{
    node_id low = build_binary(function, opcode, a.low, b.low);
    node_id carry = opcode == IR_ADD ? build_compare(function, IF_LESS, low, b.low)
                                     : build_compare(function, IF_LESS, a.low, b.low);
    node_id high = build_binary(function, opcode, a.high, b.high);
    return make_pair(function, low, build_binary(function, opcode, high, carry));
}

static bool is_sign_extended(const struct ir_function *function, struct halves value)
{
    const struct ir_node *high = get_node(function, value.high);
    int64_t low;
    if (get_constant(function, value.low, &low))
        return is_constant_equal(function, value.high, low >> 31);
    return high->opcode == IR_ASHR && high->operands[0] == value.low
        && is_constant_equal(function, high->operands[1], 31);
}

static node_id multiply(struct ir_function *function, struct halves a, struct halves b)
{
    node_id low = build_binary(function, IR_MUL, a.low, b.low);
    if (is_sign_extended(function, a) && is_sign_extended(function, b))
        return make_pair(function, low, build_binary(function, IR_SMUL_HIGH, a.low, b.low));
    node_id high = build_binary(function, IR_UMUL_HIGH, a.low, b.low);
    high = build_binary(function, IR_ADD, high, build_binary(function, IR_MUL, a.low, b.high));
    high = build_binary(function, IR_ADD, high, build_binary(function, IR_MUL, a.high, b.low));
    return make_pair(function, low, high);
}

static node_id multiply_add_words(struct ir_function *function, node_id a, node_id b,
                                  node_id addend)
{
    node_id zero = make_i32(function, 0);
    node_id product = multiply(function, (struct halves){a, zero}, (struct halves){b, zero});
    return build_binary(function, IR_ADD, product, extend_word(function, addend));
}

static node_id multiply_high(struct ir_function *function, struct halves a, struct halves b)
{
    node_id carry = build_binary(function, IR_UMUL_HIGH, a.low, b.low);
    struct halves first = split_pair(function, multiply_add_words(function, a.high, b.low, carry));
    struct halves second =
        split_pair(function, multiply_add_words(function, a.low, b.high, first.low));
    node_id top = multiply_add_words(function, a.high, b.high, first.high);
    return build_binary(function, IR_ADD, top, extend_word(function, second.high));
}

/* Bits move from `source` toward the other half, which gets `mixed` while the count is under 32. */
static node_id shift(struct ir_function *function, enum ir_opcode opcode, struct halves value,
                     node_id count)
{
    bool is_left = opcode == IR_SHL;
    node_id source = is_left ? value.low : value.high;
    node_id is_large = build_compare_immediate(function, IF_NOT_EQUAL,
                                               build_immediate(function, IR_AND, count, 32), 0);
    node_id shifted =
        build_binary(function, opcode, source, build_immediate(function, IR_AND, count, 31));
    node_id mixed = build_funnel_shift(function, is_left, value.high, value.low, count);
    node_id filler =
        opcode == IR_ASHR ? build_immediate(function, IR_ASHR, source, 31) : make_i32(function, 0);
    node_id other = build_select(function, is_large, shifted, mixed);
    source = build_select(function, is_large, filler, shifted);
    return is_left ? make_pair(function, source, other) : make_pair(function, other, source);
}

static node_id compare(struct ir_function *function, enum condition condition, struct halves a,
                       struct halves b)
{
    enum condition relation = condition & IF_ORDERED;
    if (relation == IF_EQUAL || relation == IF_NOT_EQUAL) {
        node_id low = build_binary(function, IR_XOR, a.low, b.low);
        node_id both =
            build_binary(function, IR_OR, low, build_binary(function, IR_XOR, a.high, b.high));
        return build_compare_immediate(function, relation, both, 0);
    }
    /* No low half is below 0 or above the maximum, so then the high halves decide. */
    bool splits_below = relation == IF_LESS || relation == (IF_GREATER | IF_EQUAL);
    node_id by_high = build_compare(function, condition, a.high, b.high);
    if (is_constant_equal(function, b.low, splits_below ? 0 : -1))
        return by_high;
    node_id by_low = build_compare(function, relation, a.low, b.low);
    return build_select(function, build_compare(function, IF_EQUAL, a.high, b.high), by_low,
                        by_high);
}

/* Counts in `first`, and goes on in `second` if that is all zeros. */
static node_id count_zeros(struct ir_function *function, enum ir_opcode opcode, node_id first,
                           node_id second)
{
    node_id near = build_unary(function, opcode, IR_I32, first);
    node_id far =
        build_immediate(function, IR_ADD, build_unary(function, opcode, IR_I32, second), 32);
    node_id is_zero = build_compare_immediate(function, IF_EQUAL, first, 0);
    return extend_word(function, build_select(function, is_zero, far, near));
}

node_id expand_pair_operation(struct ir_function *function, struct operation operation)
{
    if (!is_pair_type(function->target, operation.type))
        return NULL_NODE;
    enum ir_opcode opcode = operation.opcode;
    node_id first = operation.operands[0], low;
    struct halves a = split_pair(function, first), b = split_pair(function, operation.operands[1]);
    switch (opcode) {
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        low = build_binary(function, opcode, a.low, b.low);
        return make_pair(function, low, build_binary(function, opcode, a.high, b.high));
    case IR_SELECT: {
        struct halves c = split_pair(function, operation.operands[2]);
        low = build_select(function, first, b.low, c.low);
        return make_pair(function, low, build_select(function, first, b.high, c.high));
    }
    case IR_ADD:
    case IR_SUB: return add_or_subtract(function, opcode, a, b);
    case IR_MUL: return multiply(function, a, b);
    case IR_UMUL_HIGH: return multiply_high(function, a, b);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shift(function, opcode, a, operation.operands[1]);
    case IR_COMPARE: return compare(function, operation.variant, a, b);
    case IR_LEADING_ZEROS: return count_zeros(function, opcode, a.high, a.low);
    case IR_TRAILING_ZEROS: return count_zeros(function, opcode, a.low, a.high);
    case IR_COUNT_ONES:
        low = build_unary(function, opcode, IR_I32, a.low);
        return extend_word(
            function,
            build_binary(function, IR_ADD, low, build_unary(function, opcode, IR_I32, a.high)));
    case IR_SWAP_BYTES:
    case IR_REVERSE_BITS:
        low = build_unary(function, opcode, IR_I32, a.high);
        return make_pair(function, low, build_unary(function, opcode, IR_I32, a.low));
    case IR_TRUNCATE: return a.low;
    case IR_ZERO_EXTEND: return extend_word(function, first);
    case IR_SIGN_EXTEND:
        return make_pair(function, first, build_immediate(function, IR_ASHR, first, 31));
    default: return NULL_NODE;
    }
}
