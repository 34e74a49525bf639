/* Building values. An operation is simplified, and then expanded until the target has every part,
 * so callers may ask for any scalar operation on any target. An expansion may start new blocks.
 *
 * C leaves the order of a call's arguments open, and the order of nodes shows in the output. So at
 * most one argument of any call may add nodes. */
#pragma once

#include "translate/builtin/ir/ir.h"

struct operation {
    enum ir_opcode opcode;
    enum ir_type type;
    uint8_t variant;
    node_id operands[3];
};

node_id make_constant(struct ir_function *function, enum ir_type type, int64_t bits);
node_id make_i32(struct ir_function *function, int64_t value);
node_id make_vector_constant(struct ir_function *function, const uint8_t bytes[VECTOR_SIZE]);
/* A scalar constant, or a vector with `bits` in every lane. */
node_id make_splat_constant(struct ir_function *function, enum ir_type type, int64_t bits);
node_id make_symbol(struct ir_function *function, struct code_symbol symbol);
node_id make_frame_address(struct ir_function *function, uint32_t object);
node_id make_pair(struct ir_function *function, node_id low, node_id high);

node_id build_operation(struct ir_function *function, struct operation operation);
node_id build_unary(struct ir_function *function, enum ir_opcode opcode, enum ir_type type,
                    node_id operand);
node_id build_typed_binary(struct ir_function *function, enum ir_opcode opcode, enum ir_type type,
                           node_id left, node_id right);
/* These take integers, and have the type of `left`. */
node_id build_binary(struct ir_function *function, enum ir_opcode opcode, node_id left,
                     node_id right);
node_id build_immediate(struct ir_function *function, enum ir_opcode opcode, node_id left,
                        int64_t right);
node_id build_negation(struct ir_function *function, node_id value);
node_id build_compare(struct ir_function *function, enum condition condition, node_id left,
                      node_id right);
node_id build_compare_immediate(struct ir_function *function, enum condition condition,
                                node_id left, int64_t right);
node_id build_select(struct ir_function *function, node_id condition, node_id if_true,
                     node_id if_false);
/* Extends the low `bit_count` bits of an i32, or of an i64 if that is 64, to its whole type. */
node_id extend_bits(struct ir_function *function, node_id value, unsigned bit_count,
                    bool is_signed);

/* Adds a node that the target selects as it is. An i64 result on a 32-bit target is a pair. */
node_id append_legal_node(struct ir_function *function, struct ir_node node);
node_id append_result(struct ir_function *function, node_id source, enum ir_type type,
                      physical_register reg);
enum ir_type get_operation_result_type(struct operation operation);

static inline enum ir_type get_type(const struct ir_function *function, node_id id)
{
    return get_node(function, id)->type;
}

static inline bool is_negated_boolean(const struct ir_function *function,
                                      const struct ir_node *node)
{
    return node->opcode == IR_XOR && node->width <= 1
        && is_constant_equal(function, node->operands[1], 1);
}
