#include "translate/builtin/ir/build.h"

#include <string.h>

#include "translate/builtin/ir/simplify.h"
#include "translate/builtin/legalize/expand.h"

node_id make_constant(struct ir_function *function, enum ir_type type, int64_t bits)
{
    type = get_storage_type(function->target, type);
    if (is_pair_type(function->target, type)) {
        node_id low = make_i32(function, bits);
        return make_pair(function, low, make_i32(function, bits >> 32));
    }
    bool is_wide = get_type_size(type) == 8;
    struct ir_node node = {.opcode = IR_CONSTANT, .type = type, .operation_type = type};
    node.width = (uint8_t)get_bit_width(is_wide ? (uint64_t)bits : (uint32_t)bits);
    node.constant = is_wide ? bits : (int32_t)bits;
    return intern_node(function, &node);
}

node_id make_i32(struct ir_function *function, int64_t value)
{
    return make_constant(function, IR_I32, value);
}

node_id make_vector_constant(struct ir_function *function, const uint8_t bytes[VECTOR_SIZE])
{
    struct ir_node node = {.opcode = IR_CONSTANT, .type = IR_I8X16, .operation_type = IR_I8X16};
    memcpy(node.bytes, bytes, VECTOR_SIZE);
    return intern_node(function, &node);
}

node_id make_splat_constant(struct ir_function *function, enum ir_type type, int64_t bits)
{
    if (!is_vector_type(type))
        return make_constant(function, type, bits);
    uint8_t bytes[VECTOR_SIZE];
    for (unsigned i = 0; i < VECTOR_SIZE; i++)
        bytes[i] = (uint8_t)((uint64_t)bits >> 8 * (i % get_lane_size(type)));
    return make_vector_constant(function, bytes);
}

node_id make_symbol(struct ir_function *function, struct code_symbol symbol)
{
    /* Field by field, since the padding is compared too. */
    struct ir_node node = {.opcode = IR_SYMBOL, .type = IR_I32, .width = 32};
    node.symbol.kind = symbol.kind;
    node.symbol.index = symbol.index;
    node.symbol.label = symbol.label;
    return intern_node(function, &node);
}

node_id make_frame_address(struct ir_function *function, uint32_t object)
{
    struct ir_node node = {.opcode = IR_FRAME_ADDRESS, .type = IR_I32, .width = 32};
    node.object = object;
    return intern_node(function, &node);
}

node_id make_pair(struct ir_function *function, node_id low, node_id high)
{
    unsigned high_width = get_node(function, high)->width;
    struct ir_node node = {.opcode = IR_PAIR, .type = IR_I64, .operands = {low, high}};
    node.width = (uint8_t)(high_width ? 32 + high_width : get_node(function, low)->width);
    return intern_node(function, &node);
}

enum ir_type get_operation_result_type(struct operation operation)
{
    switch (opcode_descriptors[operation.opcode].result) {
    case RESULT_SAME: return operation.type;
    case RESULT_I32: return is_vector_type(operation.type) ? operation.type : IR_I32;
    case RESULT_I64: return IR_I64;
    case RESULT_F32: return IR_F32;
    case RESULT_F64: return IR_F64;
    case RESULT_BITS: return get_bits_type(operation.type);
    case RESULT_LANE: return get_lane_type(operation.type);
    case RESULT_MASK: return IR_I32;
    default: return IR_VOID;
    }
}

node_id append_result(struct ir_function *function, node_id source, enum ir_type type,
                      physical_register reg)
{
    return append_node(function,
                       (struct ir_node){.opcode = IR_RESULT,
                                        .type = type,
                                        .variant = reg,
                                        .width = (uint8_t)get_type_bits(type),
                                        .is_dirty = type == IR_I32,
                                        .operands = {source}});
}

node_id append_legal_node(struct ir_function *function, struct ir_node node)
{
    node.width = (uint8_t)compute_width(function, &node);
    node.is_dirty = node.opcode == IR_TRUNCATE && get_node(function, node.operands[0])->width > 32;
    if (is_pair_type(function->target, node.type)) {
        node_id source = append_node(function, node);
        node_id low = append_result(function, source, IR_I32, NO_REGISTER);
        return make_pair(function, low, append_result(function, source, IR_I32, NO_REGISTER));
    }
    if (has_property(&node, HAS_EFFECT | IS_ACCESS))
        return append_node(function, node);
    return intern_node(function, &node);
}

node_id build_operation(struct ir_function *function, struct operation operation)
{
    node_id result = simplify_operation(function, &operation);
    if (result)
        return result;
    if (needs_expansion(function, &operation))
        return expand_operation(function, operation);
    struct ir_node node = {.opcode = operation.opcode,
                           .type = get_operation_result_type(operation),
                           .operation_type = operation.type,
                           .variant = operation.variant};
    memcpy(node.operands, operation.operands, sizeof node.operands);
    return append_legal_node(function, node);
}

node_id build_unary(struct ir_function *function, enum ir_opcode opcode, enum ir_type type,
                    node_id operand)
{
    return build_operation(function, (struct operation){opcode, type, 0, {operand}});
}

node_id build_typed_binary(struct ir_function *function, enum ir_opcode opcode, enum ir_type type,
                           node_id left, node_id right)
{
    return build_operation(function, (struct operation){opcode, type, 0, {left, right}});
}

node_id build_binary(struct ir_function *function, enum ir_opcode opcode, node_id left,
                     node_id right)
{
    return build_typed_binary(function, opcode, get_type(function, left), left, right);
}

node_id build_immediate(struct ir_function *function, enum ir_opcode opcode, node_id left,
                        int64_t right)
{
    bool is_count = opcode >= IR_SHL && opcode <= IR_ROTATE_RIGHT;
    enum ir_type type = is_count ? IR_I32 : get_type(function, left);
    return build_binary(function, opcode, left, make_constant(function, type, right));
}

node_id build_negation(struct ir_function *function, node_id value)
{
    return build_binary(function, IR_SUB, make_constant(function, get_type(function, value), 0),
                        value);
}

node_id build_compare(struct ir_function *function, enum condition condition, node_id left,
                      node_id right)
{
    return build_operation(
        function,
        (struct operation){
            IR_COMPARE, get_type(function, left), (uint8_t)condition, {left, right}});
}

node_id build_compare_immediate(struct ir_function *function, enum condition condition,
                                node_id left, int64_t right)
{
    return build_compare(function, condition, left,
                         make_constant(function, get_type(function, left), right));
}

node_id build_select(struct ir_function *function, node_id condition, node_id if_true,
                     node_id if_false)
{
    return build_operation(
        function,
        (struct operation){
            IR_SELECT, get_type(function, if_true), 0, {condition, if_true, if_false}});
}

node_id extend_bits(struct ir_function *function, node_id value, unsigned bit_count, bool is_signed)
{
    if (bit_count >= 32)
        return value;
    if (!is_signed)
        return build_immediate(function, IR_AND, value, (int64_t)get_low_mask(bit_count));
    if (bit_count == 1)
        return build_negation(function, extend_bits(function, value, 1, false));
    return build_unary(function, bit_count == 8 ? IR_SIGN_EXTEND_8 : IR_SIGN_EXTEND_16, IR_I32,
                       value);
}
