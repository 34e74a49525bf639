/* The choice of a selector for each node, and the operations that are one instruction. */
#include "translate/builtin/aarch64/select.h"

#include "support/base/diagnostic.h"

enum { MAX_ALTERNATIVES = 2 };

/* An operation takes the first of its instructions that has its type. */
static const enum a64_opcode direct_opcodes[IR_OPCODE_COUNT][MAX_ALTERNATIVES] = {
    [IR_ADD] = {A64_V_ADD},
    [IR_SUB] = {A64_V_SUB},
    [IR_MUL] = {A64_V_MUL},
    [IR_UMUL_HIGH] = {A64_UMULH},
    [IR_SMUL_HIGH] = {A64_SMULH},
    [IR_UDIV] = {A64_UDIV},
    [IR_SDIV] = {A64_SDIV},
    [IR_UMIN] = {A64_V_UMIN},
    [IR_UMAX] = {A64_V_UMAX},
    [IR_SMIN] = {A64_V_SMIN},
    [IR_SMAX] = {A64_V_SMAX},
    [IR_UADD_SATURATE] = {A64_V_UQADD},
    [IR_USUB_SATURATE] = {A64_V_UQSUB},
    [IR_SADD_SATURATE] = {A64_V_SQADD},
    [IR_SSUB_SATURATE] = {A64_V_SQSUB},
    [IR_ABS] = {A64_V_ABS},
    [IR_LEADING_ZEROS] = {A64_CLZ, A64_V_CLZ},
    [IR_COUNT_ONES] = {A64_V_CNT},
    [IR_SWAP_BYTES] = {A64_REV_W, A64_REV_X},
    [IR_REVERSE_BITS] = {A64_RBIT, A64_V_RBIT},
    [IR_FADD] = {A64_FADD, A64_V_FADD},
    [IR_FSUB] = {A64_FSUB, A64_V_FSUB},
    [IR_FMUL] = {A64_FMUL, A64_V_FMUL},
    [IR_FDIV] = {A64_FDIV, A64_V_FDIV},
    [IR_FMA] = {A64_FMADD},
    [IR_FNEG] = {A64_FNEG, A64_V_FNEG},
    [IR_FABS] = {A64_FABS, A64_V_FABS},
    [IR_SQRT] = {A64_FSQRT, A64_V_FSQRT},
    [IR_ROUND_DOWN] = {A64_FRINTM, A64_V_FRINTM},
    [IR_ROUND_UP] = {A64_FRINTP, A64_V_FRINTP},
    [IR_ROUND_TO_ZERO] = {A64_FRINTZ, A64_V_FRINTZ},
    [IR_ROUND_TO_EVEN] = {A64_FRINTN, A64_V_FRINTN},
    [IR_FNARROW] = {A64_FCVT_TO_S},
    [IR_FWIDEN] = {A64_FCVT_TO_D},
    [IR_TO_I32] = {A64_FCVTZS_W, A64_V_FCVTZS},
    [IR_TO_U32] = {A64_FCVTZU_W},
    [IR_TO_I64] = {A64_FCVTZS_X},
    [IR_TO_U64] = {A64_FCVTZU_X},
    [IR_FROM_I32] = {A64_SCVTF_W, A64_V_SCVTF},
    [IR_FROM_U32] = {A64_UCVTF_W},
    [IR_FROM_I64] = {A64_SCVTF_X},
    [IR_FROM_U64] = {A64_UCVTF_X},
    [IR_TO_BITS] = {A64_FMOV_TO_W, A64_FMOV_TO_X},
    [IR_FROM_BITS] = {A64_FMOV_FROM_W, A64_FMOV_FROM_X},
};

void declare_a64_operations(struct builtin_target *target)
{
    for (unsigned opcode = 0; opcode < IR_OPCODE_COUNT; opcode++)
        for (unsigned i = 0; i < MAX_ALTERNATIVES && direct_opcodes[opcode][i]; i++)
            target->legal_types[opcode] |= get_a64_encoding(direct_opcodes[opcode][i])->types;
}

void begin_a64(struct selector *selector, enum a64_opcode opcode, enum ir_type type, node_id result,
               uint32_t immediate)
{
    struct machine_instruction *instruction = add_instruction(selector, opcode, type);
    instruction->immediate = (int32_t)immediate;
    if (result)
        define_value(selector, result, TIE_NONE);
    else
        instruction->variant = opcode <= A64_BICS ? IS_ZERO_REGISTER : IS_OMITTED;
}

void add_a64(struct selector *selector, enum a64_opcode opcode, enum ir_type type, node_id result,
             node_id first, node_id second, uint32_t immediate)
{
    begin_a64(selector, opcode, type, result, immediate);
    if (first)
        use_value(selector, first, IN_REGISTER);
    if (second)
        use_value(selector, second, IN_REGISTER);
}

void add_a64_tied(struct selector *selector, enum a64_opcode opcode, enum ir_type type,
                  node_id result, node_id accumulator, node_id first, node_id second)
{
    add_instruction(selector, opcode, type);
    define_value(selector, result, TIE_REQUIRED);
    use_value(selector, accumulator, IN_REGISTER);
    use_value(selector, first, IN_REGISTER);
    if (second)
        use_value(selector, second, IN_REGISTER);
}

void use_a64_operand(struct selector *selector, node_id value)
{
    if (value
        && !(is_integer_type(read_node(selector, value).type)
             && is_constant_equal(selector->function, value, 0))) {
        use_value(selector, value, IN_REGISTER);
        return;
    }
    struct machine_instruction *instruction = get_last_instruction(selector);
    unsigned field =
        instruction->operand_count + (unsigned)__builtin_popcount(instruction->variant);
    instruction->variant |= IS_ZERO_REGISTER << field;
}

static void select_direct(struct selector *selector, node_id id, struct ir_node node)
{
    const enum a64_opcode *opcodes = direct_opcodes[node.opcode];
    if (!opcodes[0])
        bug("no AArch64 instruction for %s", opcode_descriptors[node.opcode].name);
    bool is_first = get_a64_encoding(opcodes[0])->types >> node.operation_type & 1;
    begin_a64(selector, opcodes[!is_first], node.operation_type, id, 0);
    for (unsigned i = 0; i < opcode_descriptors[node.opcode].operand_count; i++)
        use_value(selector, node.operands[i], IN_REGISTER);
}

static void select_jump_table(struct selector *selector, node_id index)
{
    node_id address = create_temporary(selector, IR_I32);
    add_a64(selector, A64_LOAD_TABLE_ENTRY, IR_I32, address, index, NULL_NODE, 0);
    add_instruction(selector, MACHINE_JUMP_INDIRECT, IR_I32);
    use_value(selector, address, IN_REGISTER);
}

void select_a64_node(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    switch (node.opcode) {
    case IR_LOAD:
        select_a64_load(selector, get_a64_access_opcode(false, node.type, get_access_size(&node)),
                        id, id);
        return;
    case IR_STORE:
    case IR_PREFETCH: select_a64_store(selector, node); return;
    case IR_ATOMIC_LOAD:
    case IR_ATOMIC_STORE:
    case IR_ATOMIC_SWAP:
    case IR_ATOMIC_ADD:
    case IR_COMPARE_SWAP: select_a64_atomic(selector, id); return;
    case IR_FENCE:
        add_instruction(selector, node.order == ORDER_ACQUIRE ? A64_DMB_ISHLD : A64_DMB_ISH,
                        IR_VOID);
        return;
    case IR_THREAD_POINTER: begin_a64(selector, A64_MRS_TPIDR, IR_I32, id, 0); return;
    case IR_BRANCH: select_a64_branch(selector, node.operands[0]); return;
    case IR_JUMP_TABLE: select_jump_table(selector, node.operands[0]); return;
    case IR_SELECT: select_a64_select(selector, id); return;
    default: break;
    }
    if ((node.opcode == IR_COMPARE || node.opcode == IR_FCOMPARE) && node.type == IR_I32)
        select_a64_comparison(selector, id);
    else if (!(is_integer_type(node.operation_type) && select_a64_integer(selector, id))
             && !(is_vector_type(node.operation_type) && select_a64_vector(selector, id)))
        select_direct(selector, id, node);
}
