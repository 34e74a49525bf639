/* Loads, stores and their addressing modes. The emitter splits an offset that is out of range. */
#include <stdlib.h>

#include "translate/builtin/armv7/select.h"

static bool is_scaled_index(const struct selector *selector, node_id id)
{
    return can_fold_into_address(selector, id, IR_SHL)
        && read_node(selector, read_node(selector, id).operands[1]).opcode == IR_CONSTANT;
}

static void use_indexed_address(struct selector *selector, enum arm_format format,
                                struct ir_node sum)
{
    bool is_swapped = !is_scaled_index(selector, sum.operands[1]);
    node_id index = sum.operands[!is_swapped];
    struct machine_address address = {.is_present = true, .has_base = true, .has_index = true};
    if (format == FORMAT_WORD_ACCESS && is_scaled_index(selector, index)) {
        struct ir_node shift = read_node(selector, index);
        address.shift = (uint8_t)read_node(selector, shift.operands[1]).constant;
        index = shift.operands[0];
    }
    get_last_instruction(selector)->address = address;
    use_value(selector, sum.operands[is_swapped], IN_REGISTER);
    use_value(selector, index, IN_REGISTER);
}

static void use_address(struct selector *selector, enum arm_opcode opcode, node_id base,
                        int32_t offset)
{
    struct ir_node node = read_node(selector, base);
    int64_t addend;
    while (node.opcode == IR_ADD && get_constant(selector->function, node.operands[1], &addend)
           && can_fold_into_address(selector, base, IR_ADD)
           && llabs(offset + addend) <= get_arm_offset_mask(opcode)) {
        offset += (int32_t)addend;
        base = node.operands[0];
        node = read_node(selector, base);
    }
    enum arm_format format = get_arm_encoding(opcode)->format;
    if (!offset && format != FORMAT_VFP_ACCESS && can_fold_into_address(selector, base, IR_ADD)) {
        use_indexed_address(selector, format, node);
        return;
    }
    bool is_in_frame =
        node.opcode == IR_FRAME_ADDRESS && is_small_offset((int64_t)node.offset + offset);
    get_last_instruction(selector)->address =
        (struct machine_address){.anchor = is_in_frame ? base : NULL_NODE,
                                 .offset = offset,
                                 .is_present = true,
                                 .has_base = !is_in_frame};
    if (!is_in_frame)
        use_value(selector, base, IN_REGISTER);
}

void add_arm_access(struct selector *selector, enum arm_opcode opcode, node_id result,
                    node_id access)
{
    struct ir_node node = read_node(selector, access);
    add_arm(selector, opcode, node.operation_type, result, (node_id[3]){node.operands[1]})
        ->location = node.location;
    use_address(selector, opcode, node.operands[0],
                has_property(&node, IS_ACCESS) ? node.offset : 0);
}

void select_arm_access(struct selector *selector, node_id id)
{
    static const enum arm_opcode opcodes[2][4] = {{ARM_LDRB, ARM_LDRH, ARM_LDR, ARM_VLDR},
                                                  {ARM_STRB, ARM_STRH, ARM_STR, ARM_VSTR}};
    struct ir_node node = read_node(selector, id);
    unsigned column = is_float_type(node.operation_type) ? 3 : node.variant & ACCESS_SIZE_LOG2;
    add_arm_access(selector,
                   node.opcode == IR_PREFETCH ? ARM_PLD : opcodes[node.type == IR_VOID][column],
                   node.type ? id : NULL_NODE, id);
}
