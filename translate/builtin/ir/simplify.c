#include "translate/builtin/ir/simplify.h"

#include <sys/param.h>

static bool evaluate_condition(enum condition condition, int64_t left, int64_t right)
{
    bool is_less = condition & AS_SIGNED ? left < right : (uint64_t)left < (uint64_t)right;
    return condition & (left == right ? IF_EQUAL : is_less ? IF_LESS : IF_GREATER);
}

static node_id fold_constants(struct ir_function *function, struct operation operation,
                              int64_t left, int64_t right)
{
    unsigned bits = get_type_bits(operation.type), count = (unsigned)right & (bits - 1);
    uint64_t a = (uint64_t)left, b = (uint64_t)right, result;
    switch (operation.opcode) {
    case IR_ADD: result = a + b; break;
    case IR_SUB: result = a - b; break;
    case IR_MUL: result = a * b; break;
    case IR_AND: result = a & b; break;
    case IR_OR: result = a | b; break;
    case IR_XOR: result = a ^ b; break;
    case IR_SHL: result = a << count; break;
    case IR_LSHR: result = (a & get_low_mask(bits)) >> count; break;
    case IR_ASHR: result = (uint64_t)(left >> count); break;
    case IR_SIGN_EXTEND_8: result = (uint64_t)(int8_t)a; break;
    case IR_SIGN_EXTEND_16: result = (uint64_t)(int16_t)a; break;
    case IR_ZERO_EXTEND: result = (uint32_t)a; break;
    case IR_SIGN_EXTEND:
    case IR_TRUNCATE:
    case IR_TO_BITS:
    case IR_FROM_BITS: result = a; break;
    case IR_COMPARE: result = evaluate_condition(operation.variant, left, right); break;
    default: return NULL_NODE;
    }
    return make_constant(function, get_operation_result_type(operation), (int64_t)result);
}

static node_id invert_boolean(struct ir_function *function, const struct ir_node *node)
{
    if (is_negated_boolean(function, node))
        return node->operands[0];
    if (node->opcode != IR_COMPARE && node->opcode != IR_FCOMPARE)
        return NULL_NODE;
    uint8_t inverse = node->variant ^ (node->opcode == IR_COMPARE ? IF_ORDERED : IF_ALWAYS);
    return build_operation(
        function,
        (struct operation){
            node->opcode, node->operation_type, inverse, {node->operands[0], node->operands[1]}});
}

static node_id simplify_addition(struct ir_function *function, node_id left, int64_t right)
{
    struct ir_node node = *get_node(function, left);
    if (!right)
        return left;
    if ((node.opcode != IR_SYMBOL && node.opcode != IR_FRAME_ADDRESS)
        || !is_small_offset(node.offset + right))
        return NULL_NODE;
    node.offset += (int32_t)right;
    return intern_node(function, &node);
}

static node_id simplify_comparison(struct ir_function *function, struct operation *operation,
                                   int64_t right)
{
    node_id left = operation->operands[0];
    unsigned width = get_node(function, left)->width;
    if (right)
        return NULL_NODE;
    if (operation->variant == IF_GREATER)
        operation->variant = IF_NOT_EQUAL;
    if (operation->type != IR_I32 || width > 1)
        return NULL_NODE;
    if (operation->variant == IF_EQUAL)
        return build_immediate(function, IR_XOR, left, 1);
    return operation->variant == IF_NOT_EQUAL ? left : NULL_NODE;
}

static node_id simplify_with_constant(struct ir_function *function, struct operation *operation,
                                      int64_t right)
{
    node_id left = operation->operands[0];
    const struct ir_node *node = get_node(function, left);
    unsigned bits = get_type_bits(operation->type);
    uint64_t possible_bits = get_low_mask(node->width);
    uint64_t magnitude = (uint64_t)right & get_low_mask(bits);
    switch (operation->opcode) {
    case IR_ADD: return simplify_addition(function, left, right);
    case IR_SUB: return build_immediate(function, IR_ADD, left, (int64_t)-(uint64_t)right);
    case IR_MUL:
        if (is_power_of_two(magnitude))
            return build_immediate(function, IR_SHL, left, get_bit_width(magnitude) - 1);
        [[fallthrough]];
    case IR_UMUL_HIGH: return right ? NULL_NODE : operation->operands[1];
    case IR_AND:
        if (!(possible_bits & magnitude))
            return make_constant(function, operation->type, 0);
        return possible_bits & ~magnitude ? NULL_NODE : left;
    case IR_OR: return !right ? left : right == -1 ? operation->operands[1] : NULL_NODE;
    case IR_XOR:
        if (right == 1 && operation->type == IR_I32)
            return invert_boolean(function, node);
        return right ? NULL_NODE : left;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ROTATE_RIGHT:
        if ((uint64_t)right >= bits)
            return build_immediate(function, operation->opcode, left, right & (bits - 1));
        if (operation->opcode == IR_LSHR && right >= node->width)
            return make_constant(function, operation->type, 0);
        return right ? NULL_NODE : left;
    case IR_COMPARE: return simplify_comparison(function, operation, right);
    default: return NULL_NODE;
    }
}

static node_id simplify_conversion(struct ir_function *function, struct operation *operation)
{
    node_id value = operation->operands[0];
    const struct ir_node *node = get_node(function, value);
    switch (operation->opcode) {
    case IR_SIGN_EXTEND_16:
        if (node->opcode == IR_SIGN_EXTEND_16 || node->width < 16)
            return value;
        [[fallthrough]];
    case IR_SIGN_EXTEND_8:
        return node->opcode == IR_SIGN_EXTEND_8 || node->width < 8 ? value : NULL_NODE;
    case IR_SIGN_EXTEND:
        if (node->width < 32)
            operation->opcode = IR_ZERO_EXTEND;
        return NULL_NODE;
    case IR_TRUNCATE:
        return node->opcode == IR_ZERO_EXTEND || node->opcode == IR_SIGN_EXTEND ? node->operands[0]
                                                                                : NULL_NODE;
    case IR_TO_BITS: return node->opcode == IR_FROM_BITS ? node->operands[0] : NULL_NODE;
    case IR_FROM_BITS: return node->opcode == IR_TO_BITS ? node->operands[0] : NULL_NODE;
    default: return NULL_NODE;
    }
}

static node_id simplify_select(struct ir_function *function, struct operation operation)
{
    node_id condition = operation.operands[0];
    node_id if_true = operation.operands[1], if_false = operation.operands[2];
    const struct ir_node *node = get_node(function, condition);
    if (node->opcode == IR_CONSTANT || if_true == if_false)
        return node->constant ? if_true : if_false;
    if (is_negated_boolean(function, node))
        return build_select(function, node->operands[0], if_false, if_true);
    if (operation.type != IR_I32 || get_node(function, if_true)->width > 1
        || get_node(function, if_false)->width > 1)
        return NULL_NODE;
    if (is_constant_equal(function, if_false, 0))
        return build_binary(function, IR_AND, condition, if_true);
    if (is_constant_equal(function, if_true, 1))
        return build_binary(function, IR_OR, condition, if_false);
    return NULL_NODE;
}

static void move_constant_right(const struct ir_function *function, struct operation *operation)
{
    bool is_comparison = operation->opcode == IR_COMPARE || operation->opcode == IR_FCOMPARE;
    node_id left = operation->operands[0], right = operation->operands[1];
    int64_t value;
    if (!is_comparison && !(opcode_descriptors[operation->opcode].properties & IS_COMMUTATIVE))
        return;
    if (get_constant(function, right, &value)
        || !(get_constant(function, left, &value) || get_node(function, left)->opcode == IR_SYMBOL))
        return;
    operation->operands[0] = right;
    operation->operands[1] = left;
    if (is_comparison)
        operation->variant = (uint8_t)swap_condition(operation->variant);
}

node_id simplify_operation(struct ir_function *function, struct operation *operation)
{
    if (operation->opcode == IR_SELECT)
        return simplify_select(function, *operation);
    if (is_vector_type(operation->type) || !operation->operands[0])
        return NULL_NODE;
    if (operation->opcode == IR_FCOMPARE
        && (!operation->variant || operation->variant == IF_ALWAYS))
        return make_i32(function, operation->variant != 0);

    int64_t left, right = 0;
    if (!operation->operands[1])
        return get_constant(function, operation->operands[0], &left)
            ? fold_constants(function, *operation, left, right)
            : simplify_conversion(function, operation);
    move_constant_right(function, operation);
    if (!is_integer_type(operation->type)
        || !get_constant(function, operation->operands[1], &right))
        return NULL_NODE;
    node_id folded = get_constant(function, operation->operands[0], &left)
        ? fold_constants(function, *operation, left, right)
        : NULL_NODE;
    return folded ? folded : simplify_with_constant(function, operation, right);
}

unsigned compute_width(const struct ir_function *function, const struct ir_node *node)
{
    unsigned bits = get_type_bits(node->type);
    if (!is_integer_type(node->type))
        return bits;
    unsigned left = get_node(function, node->operands[0])->width;
    unsigned right = get_node(function, node->operands[1])->width;
    int64_t count;
    bool has_count = get_constant(function, node->operands[1], &count);
    switch (node->opcode) {
    case IR_ADD: return MIN(MAX(left, right) + 1, bits);
    case IR_MUL: return MIN(left + right, bits);
    case IR_AND: return MIN(left, right);
    case IR_OR:
    case IR_XOR: return MAX(left, right);
    case IR_SHL: return has_count ? MIN(left + (unsigned)count, bits) : bits;
    case IR_LSHR: return has_count ? left - (unsigned)count : left;
    case IR_UDIV:
    case IR_UREM:
    case IR_ZERO_EXTEND:
    case IR_TRUNCATE: return MIN(left, bits);
    case IR_SELECT: return MAX(right, get_node(function, node->operands[2])->width);
    case IR_COMPARE:
    case IR_FCOMPARE: return 1;
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS:
    case IR_COUNT_ONES: return get_bit_width(bits);
    case IR_LOAD: return 8 * get_access_size(node);
    case IR_GET_LANE: return 8 * get_lane_size(node->operation_type);
    case IR_SIGN_BITS: return VECTOR_SIZE / get_lane_size(node->operation_type);
    default: return bits;
    }
}
