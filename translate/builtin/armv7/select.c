/* The choice of a selector for each node, and those for control flow and floating point. */
#include "translate/builtin/armv7/select.h"

struct machine_instruction *add_arm(struct selector *selector, enum arm_opcode opcode,
                                    enum ir_type type, node_id result, const node_id sources[3])
{
    add_instruction(selector, opcode, type)->condition = ARM_ALWAYS;
    if (result)
        define_value(selector, result, TIE_NONE);
    for (unsigned i = 0; sources && i < 3; i++)
        if (sources[i])
            use_value(selector, sources[i], IN_REGISTER);
    return get_last_instruction(selector);
}

node_id get_pair_half(const struct selector *selector, node_id pair, unsigned half)
{
    return get_node(selector->function, pair)->operands[half];
}

static void select_bit_cast(struct selector *selector, node_id id, struct ir_node node)
{
    node_id source = node.operands[0];
    if (node.operation_type == IR_F32) {
        add_arm(selector, node.opcode == IR_TO_BITS ? ARM_VMOV_TO_CORE : ARM_VMOV_FROM_CORE, IR_F32,
                id, node.operands);
    } else if (node.opcode == IR_FROM_BITS) {
        add_arm(selector, ARM_VMOV_FROM_PAIR, IR_F64, id, read_node(selector, source).operands);
    } else {
        add_arm(selector, ARM_VMOV_TO_PAIR, IR_F64, id + 1, nullptr);
        define_value(selector, id + 2, TIE_NONE);
        use_value(selector, source, IN_REGISTER);
    }
}

static void select_float_operation(struct selector *selector, node_id id, struct ir_node node)
{
    static const enum arm_opcode opcodes[IR_OPCODE_COUNT] = {[IR_FADD] = ARM_VADD,
                                                             [IR_FSUB] = ARM_VSUB,
                                                             [IR_FMUL] = ARM_VMUL,
                                                             [IR_FDIV] = ARM_VDIV,
                                                             [IR_FMA] = ARM_VFMA,
                                                             [IR_FNEG] = ARM_VNEG,
                                                             [IR_FABS] = ARM_VABS,
                                                             [IR_SQRT] = ARM_VSQRT,
                                                             [IR_FNARROW] = ARM_VCVT_PRECISION,
                                                             [IR_FWIDEN] = ARM_VCVT_PRECISION,
                                                             [IR_TO_I32] = ARM_VCVT_TO_I32,
                                                             [IR_TO_U32] = ARM_VCVT_TO_U32,
                                                             [IR_FROM_I32] = ARM_VCVT_FROM_I32,
                                                             [IR_FROM_U32] = ARM_VCVT_FROM_U32};
    enum arm_opcode opcode = opcodes[node.opcode];
    enum ir_type type = node.operation_type;
    switch (node.opcode) {
    case IR_TO_BITS:
    case IR_FROM_BITS: select_bit_cast(selector, id, node); break;
    case IR_FMA:
        add_arm(selector, opcode, type, NULL_NODE, nullptr);
        define_value(selector, id, TIE_REQUIRED);
        use_value(selector, node.operands[2], IN_REGISTER);
        use_value(selector, node.operands[0], IN_REGISTER);
        use_value(selector, node.operands[1], IN_REGISTER);
        break;
    case IR_TO_I32:
    case IR_TO_U32: {
        node_id integer = create_temporary(selector, IR_F32);
        add_arm(selector, opcode, type, integer, node.operands);
        add_arm(selector, ARM_VMOV_TO_CORE, IR_F32, id, (node_id[3]){integer});
        break;
    }
    case IR_FROM_I32:
    case IR_FROM_U32: {
        node_id integer = create_temporary(selector, IR_F32);
        add_arm(selector, ARM_VMOV_FROM_CORE, IR_F32, integer, node.operands);
        add_arm(selector, opcode, type, id, (node_id[3]){integer});
        break;
    }
    default: add_arm(selector, opcode, type, id, node.operands);
    }
}

void select_arm_node(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    switch (node.opcode) {
    case IR_LOAD:
    case IR_STORE:
    case IR_PREFETCH: select_arm_access(selector, id); break;
    case IR_ATOMIC_LOAD:
    case IR_ATOMIC_STORE:
    case IR_ATOMIC_SWAP:
    case IR_ATOMIC_ADD:
    case IR_COMPARE_SWAP:
    case IR_FENCE: select_arm_atomic(selector, id); break;
    case IR_COMPARE:
    case IR_FCOMPARE: select_arm_comparison_value(selector, id); break;
    case IR_SELECT: select_arm_conditional_move(selector, id); break;
    case IR_JUMP_TABLE:
        add_arm(selector, ARM_JUMP_TABLE, IR_I32, NULL_NODE, (node_id[3]){node.operands[0]});
        break;
    case IR_BRANCH: {
        enum arm_condition condition = select_arm_condition(selector, node.operands[0]);
        add_instruction(selector, MACHINE_BRANCH, IR_VOID)->condition = condition;
        break;
    }
    default:
        if (is_float_type(node.operation_type))
            select_float_operation(selector, id, node);
        else
            select_arm_integer(selector, id);
    }
}
