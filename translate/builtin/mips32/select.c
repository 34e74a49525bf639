/* The choice of a selector for each node, and those for arithmetic. */
#include "translate/builtin/mips32/select.h"

/* For a floating-point operation, the opcode for single precision. */
static const struct {
    enum mips_opcode register_form, immediate_form;
} opcodes[IR_OPCODE_COUNT] = {
    [IR_ADD] = {MIPS_ADDU, MIPS_ADDIU},
    [IR_SUB] = {.register_form = MIPS_SUBU},
    [IR_MUL] = {.register_form = MIPS_MUL},
    [IR_UMUL_HIGH] = {.register_form = MIPS_MULTU},
    [IR_SMUL_HIGH] = {.register_form = MIPS_MULT},
    [IR_UDIV] = {.register_form = MIPS_DIVU},
    [IR_SDIV] = {.register_form = MIPS_DIV},
    [IR_UREM] = {.register_form = MIPS_DIVU},
    [IR_SREM] = {.register_form = MIPS_DIV},
    [IR_AND] = {MIPS_AND, MIPS_ANDI},
    [IR_OR] = {MIPS_OR, MIPS_ORI},
    [IR_XOR] = {MIPS_XOR, MIPS_XORI},
    [IR_SHL] = {MIPS_SLLV, MIPS_SLL},
    [IR_LSHR] = {MIPS_SRLV, MIPS_SRL},
    [IR_ASHR] = {MIPS_SRAV, MIPS_SRA},
    [IR_ROTATE_RIGHT] = {MIPS_ROTRV, MIPS_ROTR},
    [IR_LEADING_ZEROS] = {.register_form = MIPS_CLZ},
    [IR_SIGN_EXTEND_8] = {.register_form = MIPS_SEB},
    [IR_SIGN_EXTEND_16] = {.register_form = MIPS_SEH},
    [IR_FADD] = {.register_form = MIPS_ADD_S},
    [IR_FSUB] = {.register_form = MIPS_SUB_S},
    [IR_FMUL] = {.register_form = MIPS_MUL_S},
    [IR_FDIV] = {.register_form = MIPS_DIV_S},
    [IR_SQRT] = {.register_form = MIPS_SQRT_S},
};

void use_source(struct selector *selector, node_id value)
{
    const struct ir_node *node = get_node(selector->function, value);
    if (node->opcode != IR_CONSTANT || node->type != IR_I32 || node->constant) {
        use_value(selector, value, IN_REGISTER);
        return;
    }
    struct machine_instruction *instruction = get_last_instruction(selector);
    unsigned index =
        instruction->operand_count + (unsigned)__builtin_popcount(instruction->variant);
    if (instruction->operand_count
        && get_machine_operands(selector->output, instruction)->tie == TIE_REQUIRED)
        index--;
    instruction->variant |= (uint8_t)(1 << index);
}

node_id add_register_form(struct selector *selector, enum mips_opcode opcode, node_id result,
                          node_id left, node_id right)
{
    if (!result)
        result = create_temporary(selector, IR_I32);
    add_instruction(selector, opcode, get_type(selector->function, result));
    define_value(selector, result, TIE_NONE);
    if (left)
        use_source(selector, left);
    if (right)
        use_source(selector, right);
    return result;
}

node_id add_immediate_form(struct selector *selector, enum mips_opcode opcode, node_id result,
                           node_id left, int64_t immediate)
{
    result = add_register_form(selector, opcode, result, left, NULL_NODE);
    get_last_instruction(selector)->immediate = (int32_t)immediate;
    return result;
}

void add_tied_form(struct selector *selector, enum mips_opcode opcode, node_id result,
                   node_id initial)
{
    add_instruction(selector, opcode, get_type(selector->function, result));
    define_value(selector, result, TIE_REQUIRED);
    use_value(selector, initial, IN_REGISTER);
}

/* An AND that keeps the low bits of a value or of its right shift, or that clears one field. */
static bool select_bit_field(struct selector *selector, node_id id, node_id value, uint32_t mask)
{
    struct ir_node source = read_node(selector, value);
    unsigned size = get_bit_width(mask);
    int64_t position;
    if (mask == get_low_mask(size)) {
        if ((can_fold(selector, value, IR_LSHR) || can_fold(selector, value, IR_ASHR))
            && get_constant(selector->function, source.operands[1], &position)
            && position + size <= 32)
            value = source.operands[0];
        else if (is_unsigned_16(mask))
            return false;
        else
            position = 0;
        add_immediate_form(selector, MIPS_EXT, id, value, make_bit_field((unsigned)position, size));
        return true;
    }
    unsigned first = (unsigned)__builtin_ctz(~mask), end = get_bit_width(~mask);
    if (is_unsigned_16(mask) || source.use_count > 1 || ~mask >> first != get_low_mask(end - first))
        return false;
    add_tied_form(selector, MIPS_INS, id, value);
    use_source(selector, make_i32(selector->function, 0));
    get_last_instruction(selector)->immediate = make_bit_field(first, end - first);
    return true;
}

static bool select_with_constant(struct selector *selector, node_id id, struct ir_node node,
                                 int64_t constant)
{
    node_id left = node.operands[0];
    if (node.opcode == IR_AND && select_bit_field(selector, id, left, (uint32_t)constant))
        return true;
    if (node.opcode == IR_XOR && constant == -1) {
        struct ir_node source = read_node(selector, left);
        bool is_nor = can_fold(selector, left, IR_OR);
        add_register_form(selector, MIPS_NOR, id, is_nor ? source.operands[0] : left,
                          is_nor ? source.operands[1] : left);
        return true;
    }
    enum mips_opcode opcode = opcodes[node.opcode].immediate_form;
    if (!opcode || !(opcode == MIPS_ADDIU ? is_signed_16(constant) : is_unsigned_16(constant)))
        return false;
    add_immediate_form(selector, opcode, id, left, constant);
    return true;
}

static bool select_signed_load(struct selector *selector, node_id id, struct ir_node node)
{
    struct ir_node load = read_node(selector, node.operands[0]);
    if (!can_fold_load(selector, node.operands[0])
        || get_access_size(&load) != (node.opcode == IR_SIGN_EXTEND_8 ? 1 : 2))
        return false;
    selector->location = load.location;
    select_mips_load(selector, id, load, true);
    return true;
}

static void select_integer_operation(struct selector *selector, node_id id, struct ir_node node)
{
    enum mips_opcode opcode = opcodes[node.opcode].register_form;
    node_id left = node.operands[0], right = node.operands[1];
    int64_t constant;
    if (right && get_constant(selector->function, right, &constant)
        && select_with_constant(selector, id, node, constant))
        return;
    switch (opcode) {
    case MIPS_MULT:
    case MIPS_MULTU:
    case MIPS_DIV:
    case MIPS_DIVU:
        add_instruction(selector, opcode, IR_I32);
        use_source(selector, left);
        use_source(selector, right);
        add_register_form(selector,
                          node.opcode == IR_UDIV || node.opcode == IR_SDIV ? MIPS_MFLO : MIPS_MFHI,
                          id, NULL_NODE, NULL_NODE);
        return;
    case MIPS_SLLV:
    case MIPS_SRLV:
    case MIPS_SRAV:
    case MIPS_ROTRV: right = strip_count_mask(selector, right, IR_I32); break;
    case MIPS_SEB:
    case MIPS_SEH:
        if (select_signed_load(selector, id, node))
            return;
        break;
    default: break;
    }
    add_register_form(selector, opcode, id, left, right);
}

static void select_float_operation(struct selector *selector, node_id id, struct ir_node node)
{
    enum ir_type type = node.operation_type;
    node_id value = node.operands[0], word;
    struct ir_node pair = read_node(selector, value);
    switch (node.opcode) {
    case IR_FNARROW: add_register_form(selector, MIPS_CVT_S_D, id, value, NULL_NODE); break;
    case IR_FWIDEN: add_register_form(selector, MIPS_CVT_D_S, id, value, NULL_NODE); break;
    case IR_TO_I32:
        word = create_temporary(selector, IR_F32);
        add_register_form(selector, get_float_opcode(MIPS_TRUNC_W_S, type), word, value, NULL_NODE);
        add_register_form(selector, MIPS_MFC1, id, word, NULL_NODE);
        break;
    case IR_FROM_I32:
        word = create_temporary(selector, IR_F32);
        add_register_form(selector, MIPS_MTC1, word, value, NULL_NODE);
        add_register_form(selector, get_float_opcode(MIPS_CVT_S_W, type), id, word, NULL_NODE);
        break;
    case IR_TO_BITS:
        if (type == IR_F32)
            add_register_form(selector, MIPS_MFC1, id, value, NULL_NODE);
        for (unsigned i = 0; type == IR_F64 && i < 2; i++)
            if (read_node(selector, id + 1 + i).is_requested)
                add_register_form(selector, i ? MIPS_MFHC1 : MIPS_MFC1, id + 1 + i, value,
                                  NULL_NODE);
        break;
    case IR_FROM_BITS:
        if (type == IR_F32)
            add_register_form(selector, MIPS_MTC1, id, value, NULL_NODE);
        else
            add_register_form(selector, MIPS_MAKE_DOUBLE, id, pair.operands[0], pair.operands[1]);
        break;
    default:
        add_register_form(selector, get_float_opcode(opcodes[node.opcode].register_form, type), id,
                          value, node.operands[1]);
    }
}

static void select_jump_table(struct selector *selector, node_id index)
{
    node_id offset = add_immediate_form(selector, MIPS_SLL, NULL_NODE, index, 2);
    node_id address =
        add_register_form(selector, MIPS_LOAD_TABLE_ENTRY, NULL_NODE, offset, NULL_NODE);
    add_instruction(selector, MACHINE_JUMP_INDIRECT, IR_I32);
    use_value(selector, address, IN_REGISTER);
}

void select_mips_node(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    switch (node.opcode) {
    case IR_LOAD: select_mips_load(selector, id, node, false); break;
    case IR_STORE: select_mips_store(selector, node); break;
    case IR_PREFETCH: select_mips_prefetch(selector, node); break;
    case IR_ATOMIC_LOAD:
    case IR_ATOMIC_STORE:
    case IR_ATOMIC_SWAP:
    case IR_ATOMIC_ADD:
    case IR_COMPARE_SWAP: select_mips_atomic(selector, id); break;
    case IR_FENCE: add_instruction(selector, MIPS_SYNC, IR_VOID); break;
    case IR_THREAD_POINTER: /* The kernel's fast emulation is only for this register. */
        add_instruction(selector, MIPS_RDHWR, IR_I32);
        define_fixed(selector, id, V1);
        break;
    case IR_BRANCH: select_mips_branch(selector, node.operands[0]); break;
    case IR_JUMP_TABLE: select_jump_table(selector, node.operands[0]); break;
    case IR_SELECT: select_mips_conditional_move(selector, id); break;
    case IR_COMPARE:
    case IR_FCOMPARE: select_mips_comparison(selector, id); break;
    case IR_SWAP_BYTES:
        add_immediate_form(
            selector, MIPS_ROTR, id,
            add_register_form(selector, MIPS_WSBH, NULL_NODE, node.operands[0], NULL_NODE), 16);
        break;
    default:
        if (node.operation_type == IR_I32)
            select_integer_operation(selector, id, node);
        else
            select_float_operation(selector, id, node);
    }
}
