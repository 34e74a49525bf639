/* Sign operations, and unsigned conversions in terms of signed ones. */
#include "translate/builtin/legalize/expand.h"

static node_id make_power_of_two(struct ir_function *function, enum ir_type type, unsigned exponent)
{
    return make_constant(function, type,
                         type == IR_F32 ? (int64_t)(127 + exponent) << 23
                                        : (int64_t)(1023 + exponent) << 52);
}

static node_id expand_sign_operation(struct ir_function *function, struct operation operation)
{
    enum ir_type type = operation.type;
    node_id value = operation.operands[0], sign_source = operation.operands[1];
    bool needs_integers = !is_legal(function->target, IR_AND, type);
    if (needs_integers) {
        value = build_unary(function, IR_TO_BITS, type, value);
        if (sign_source)
            sign_source = build_unary(function, IR_TO_BITS, type, sign_source);
        type = get_bits_type(type);
    }
    int64_t magnitude_mask = (int64_t)get_low_mask(8 * get_lane_size(type) - 1);
    if (operation.opcode == IR_FNEG) {
        value = build_typed_binary(function, IR_XOR, type, value,
                                   make_splat_constant(function, type, ~magnitude_mask));
    } else {
        value = build_typed_binary(function, IR_AND, type, value,
                                   make_splat_constant(function, type, magnitude_mask));
    }
    if (sign_source) {
        node_id sign = build_typed_binary(function, IR_AND, type, sign_source,
                                          make_splat_constant(function, type, ~magnitude_mask));
        value = build_typed_binary(function, IR_OR, type, value, sign);
    }
    return needs_integers ? build_unary(function, IR_FROM_BITS, operation.type, value) : value;
}

/* A value with the top bit set is halved first. Its lowest bit stays, to decide the rounding. */
static node_id convert_from_u64(struct ir_function *function, enum ir_type type, node_id value)
{
    node_id is_large = build_compare_immediate(function, AS_SIGNED | IF_LESS, value, 0);
    node_id half = build_immediate(function, IR_LSHR, value, 1);
    half = build_binary(function, IR_OR, half, build_immediate(function, IR_AND, value, 1));
    node_id result =
        build_unary(function, IR_FROM_I64, type, build_select(function, is_large, half, value));
    return build_select(function, is_large,
                        build_typed_binary(function, IR_FADD, type, result, result), result);
}

/* It is exact as an f64, so an f32 is rounded once. */
static node_id convert_from_u32(struct ir_function *function, enum ir_type type, node_id value)
{
    node_id biased = build_unary(function, IR_FROM_I32, IR_F64,
                                 build_immediate(function, IR_XOR, value, INT32_MIN));
    node_id exact = build_typed_binary(function, IR_FADD, IR_F64, biased,
                                       make_power_of_two(function, IR_F64, 31));
    return type == IR_F64 ? exact : build_unary(function, IR_FNARROW, IR_F64, exact);
}

static node_id convert_to_unsigned(struct ir_function *function, enum ir_opcode to_signed,
                                   enum ir_type type, node_id value)
{
    unsigned top_bit = to_signed == IR_TO_I64 ? 63 : 31;
    node_id limit = make_power_of_two(function, type, top_bit);
    node_id small = build_unary(function, to_signed, type, value);
    node_id large = build_unary(function, to_signed, type,
                                build_typed_binary(function, IR_FSUB, type, value, limit));
    large = build_immediate(function, IR_XOR, large, (int64_t)(UINT64_C(1) << top_bit));
    node_id is_large = build_operation(
        function, (struct operation){IR_FCOMPARE, type, IF_GREATER | IF_EQUAL, {value, limit}});
    return build_select(function, is_large, large, small);
}

node_id expand_float_operation(struct ir_function *function, struct operation operation)
{
    const struct builtin_target *target = function->target;
    enum ir_type type = operation.type;
    node_id value = operation.operands[0];
    bool has_i32 = is_legal(target, IR_TO_I32, type), has_i64 = is_legal(target, IR_TO_I64, type);
    switch (operation.opcode) {
    case IR_FNEG:
    case IR_FABS:
    case IR_COPY_SIGN: return expand_sign_operation(function, operation);
    case IR_TO_BITS:
    case IR_FROM_BITS: return value; /* Soft float. */
    case IR_FROM_U32:
        if (has_i64)
            return build_unary(function, IR_FROM_I64, type,
                               build_unary(function, IR_ZERO_EXTEND, IR_I64, value));
        return has_i32 ? convert_from_u32(function, type, value) : NULL_NODE;
    case IR_FROM_U64: return has_i64 ? convert_from_u64(function, type, value) : NULL_NODE;
    case IR_TO_U32:
        if (has_i64)
            return build_unary(function, IR_TRUNCATE, IR_I64,
                               build_unary(function, IR_TO_I64, type, value));
        return has_i32 ? convert_to_unsigned(function, IR_TO_I32, type, value) : NULL_NODE;
    case IR_TO_U64:
        return has_i64 ? convert_to_unsigned(function, IR_TO_I64, type, value) : NULL_NODE;
    default: return NULL_NODE;
    }
}
