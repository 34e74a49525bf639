/* The choice of an expansion, and those for integer arithmetic. */
#include "translate/builtin/legalize/expand.h"

#include "support/base/diagnostic.h"
#include "translate/builtin/ir/control.h"

static bool is_division_by_constant(const struct ir_function *function,
                                    const struct operation *operation)
{
    int64_t divisor;
    return operation->opcode >= IR_UDIV && operation->opcode <= IR_SREM
        && get_constant(function, operation->operands[1], &divisor) && divisor;
}

bool needs_expansion(const struct ir_function *function, const struct operation *operation)
{
    return !is_legal(function->target, operation->opcode, operation->type)
        || is_division_by_constant(function, operation);
}

static node_id build_sign_mask(struct ir_function *function, node_id value)
{
    return build_immediate(function, IR_ASHR, value, get_type_bits(get_type(function, value)) - 1);
}

static node_id expand_select(struct ir_function *function, struct operation operation)
{
    block_id arms[] = {create_block(function), NO_BLOCK};
    arms[1] = create_block(function);
    block_id join = create_block(function);
    node_id result = add_phi(function, join, operation.type);
    build_branch(function, operation.operands[0], (struct ir_successor){.block = arms[0]},
                 (struct ir_successor){.block = arms[1]});
    for (unsigned i = 0; i < 2; i++) {
        start_block(function, arms[i]);
        build_jump(function, join, &operation.operands[1 + i], 1);
    }
    start_block(function, join);
    return result;
}

static node_id expand_signed_saturation(struct ir_function *function, bool is_addition, node_id a,
                                        node_id b)
{
    node_id result = build_binary(function, is_addition ? IR_ADD : IR_SUB, a, b);
    node_id changed = build_binary(function, IR_XOR, result, a);
    node_id possible = build_binary(function, IR_XOR, is_addition ? result : a, b);
    node_id overflow = build_binary(function, IR_AND, changed, possible);
    int64_t maximum = (int64_t)get_low_mask(get_type_bits(get_type(function, a)) - 1);
    node_id limit = build_immediate(function, IR_XOR, build_sign_mask(function, a), maximum);
    return build_select(function,
                        build_compare_immediate(function, AS_SIGNED | IF_LESS, overflow, 0), limit,
                        result);
}

/* An i32 product on a 64-bit target, or a signed one from the unsigned. */
static node_id expand_multiply_high(struct ir_function *function, struct operation operation)
{
    node_id a = operation.operands[0], b = operation.operands[1];
    if (operation.type == IR_I32) {
        enum ir_opcode extend = operation.opcode == IR_UMUL_HIGH ? IR_ZERO_EXTEND : IR_SIGN_EXTEND;
        a = build_unary(function, extend, IR_I64, a);
        node_id product =
            build_binary(function, IR_MUL, a, build_unary(function, extend, IR_I64, b));
        return build_unary(function, IR_TRUNCATE, IR_I64,
                           build_immediate(function, IR_LSHR, product, 32));
    }
    node_id high = build_binary(function, IR_UMUL_HIGH, a, b);
    high = build_binary(function, IR_SUB, high,
                        build_binary(function, IR_AND, build_sign_mask(function, a), b));
    return build_binary(function, IR_SUB, high,
                        build_binary(function, IR_AND, build_sign_mask(function, b), a));
}

static node_id expand_arithmetic(struct ir_function *function, struct operation operation)
{
    node_id a = operation.operands[0], b = operation.operands[1];
    switch (operation.opcode) {
    case IR_SELECT: return expand_select(function, operation);
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX: {
        bool is_minimum = operation.opcode == IR_UMIN || operation.opcode == IR_SMIN;
        enum condition condition =
            (is_minimum ? IF_LESS : IF_GREATER) | (operation.opcode >= IR_SMIN ? AS_SIGNED : 0);
        return build_select(function, build_compare(function, condition, a, b), a, b);
    }
    case IR_ABS: {
        node_id sign = build_sign_mask(function, a);
        return build_binary(function, IR_SUB, build_binary(function, IR_XOR, a, sign), sign);
    }
    case IR_UADD_SATURATE: {
        node_id headroom = build_immediate(function, IR_XOR, b, -1);
        return build_binary(function, IR_ADD, build_binary(function, IR_UMIN, a, headroom), b);
    }
    case IR_USUB_SATURATE:
        return build_binary(function, IR_SUB, build_binary(function, IR_UMAX, a, b), b);
    case IR_SADD_SATURATE:
    case IR_SSUB_SATURATE:
        return expand_signed_saturation(function, operation.opcode == IR_SADD_SATURATE, a, b);
    case IR_UMUL_HIGH:
    case IR_SMUL_HIGH: return expand_multiply_high(function, operation);
    case IR_UREM:
    case IR_SREM: {
        enum ir_opcode divide = operation.opcode == IR_UREM ? IR_UDIV : IR_SDIV;
        if (!is_legal(function->target, divide, operation.type))
            return NULL_NODE;
        node_id quotient = build_binary(function, divide, a, b);
        return build_binary(function, IR_SUB, a, build_binary(function, IR_MUL, quotient, b));
    }
    default: return NULL_NODE;
    }
}

node_id expand_operation(struct ir_function *function, struct operation operation)
{
    static node_id (*const expanders[])(struct ir_function *, struct operation) = {
        expand_division_by_constant, expand_pair_operation, expand_arithmetic,
        expand_bit_operation,        expand_lane_access,    expand_float_operation,
        expand_to_runtime_call,
    };
    for (size_t i = 0; i < sizeof expanders / sizeof *expanders; i++) {
        node_id result = expanders[i](function, operation);
        if (result)
            return result;
    }
    bug("no expansion for %s of type %u", opcode_descriptors[operation.opcode].name,
        operation.type);
}
