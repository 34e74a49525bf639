/* Access to a vector's lanes, for a target that can read and write only those of 16 bits. */
#include "translate/builtin/legalize/expand.h"

static node_id get_halfword(struct ir_function *function, node_id vector, unsigned lane)
{
    return build_operation(function,
                           (struct operation){IR_GET_LANE, IR_I16X8, (uint8_t)lane, {vector}});
}

static node_id set_halfword(struct ir_function *function, node_id vector, unsigned lane,
                            node_id value)
{
    return build_operation(
        function, (struct operation){IR_SET_LANE, IR_I16X8, (uint8_t)lane, {vector, value}});
}

static node_id set_byte(struct ir_function *function, node_id vector, unsigned lane, node_id value)
{
    unsigned shift = 8 * (lane % 2);
    node_id kept = build_immediate(function, IR_AND, get_halfword(function, vector, lane / 2),
                                   0xFF00 >> shift);
    value = build_immediate(function, IR_SHL, extend_bits(function, value, 8, false), shift);
    return set_halfword(function, vector, lane / 2, build_binary(function, IR_OR, kept, value));
}

node_id expand_lane_access(struct ir_function *function, struct operation operation)
{
    node_id vector = operation.operands[0], value = operation.operands[1];
    unsigned lane = operation.variant;
    if (operation.opcode == IR_GET_LANE) {
        node_id halfword = get_halfword(function, vector, lane / 2);
        return lane % 2 ? build_immediate(function, IR_LSHR, halfword, 8)
                        : extend_bits(function, halfword, 8, false);
    }
    if (operation.opcode != IR_SET_LANE)
        return NULL_NODE;
    if (operation.type == IR_I8X16)
        return set_byte(function, vector, lane, value);

    enum ir_type lane_type = get_lane_type(operation.type);
    if (is_float_type(lane_type))
        value = build_unary(function, IR_TO_BITS, lane_type, value);
    unsigned count = get_lane_size(operation.type) / 2;
    for (unsigned i = 0; i < count; i++) {
        node_id part = build_immediate(function, IR_LSHR, value, 16 * i);
        if (lane_type == IR_I64)
            part = build_unary(function, IR_TRUNCATE, IR_I64, part);
        vector = set_halfword(function, vector, lane * count + i, part);
    }
    return vector;
}
