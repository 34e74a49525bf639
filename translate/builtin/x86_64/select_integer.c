/* Integer arithmetic. */
#include "support/base/diagnostic.h"
#include "translate/builtin/x86_64/select.h"

static void add_unary(struct selector *selector, enum x86_opcode opcode, unsigned size,
                      node_id result, node_id operand, unsigned operand_size)
{
    add_sized(selector, opcode, size);
    define_value(selector, result, TIE_NONE);
    use_rm(selector, operand, operand_size);
}

static struct machine_instruction *add_in_place(struct selector *selector, enum x86_opcode opcode,
                                                unsigned size, node_id result, node_id operand)
{
    add_sized(selector, opcode, size);
    define_value(selector, result, TIE_REQUIRED);
    use_value(selector, operand, IN_REGISTER);
    return get_last_instruction(selector);
}

static void select_two_address(struct selector *selector, enum x86_opcode opcode, node_id id)
{
    struct ir_node node = read_node(selector, id);
    unsigned size = get_type_size(node.type);
    bool is_commutative = has_property(&node, IS_COMMUTATIVE);
    bool is_swapped = is_commutative && is_memory_operand(selector, node.operands[0], size)
        && !is_memory_operand(selector, node.operands[1], size);
    node_id left = node.operands[is_swapped], right = node.operands[!is_swapped];
    if (opcode != X86_IMUL && is_immediate(selector, node.operands[1])) {
        add_in_place(selector, opcode + TO_IMMEDIATE_FORM, size, id, node.operands[0]);
        use_immediate(selector, node.operands[1]);
    } else if (!is_commutative || is_memory_operand(selector, right, size)) {
        add_in_place(selector, opcode, size, id, left);
        use_rm(selector, right, size);
    } else {
        add_sized(selector, opcode, size);
        define_value(selector, id, TIE_COMMUTATIVE);
        use_register_or_slot(selector, left);
        use_register_or_slot(selector, right);
    }
}

static void add_lea(struct selector *selector, node_id id, struct address_match match)
{
    add_sized(selector, X86_LEA, get_type_size(read_node(selector, id).type));
    define_value(selector, id, TIE_NONE);
    use_address(selector, match);
}

static void select_addition(struct selector *selector, node_id id, struct ir_node node)
{
    unsigned size = get_type_size(node.type);
    struct address_match match = match_sum(selector, id);
    if (match.anchor || match.shift || !match.base || (match.index && match.offset)) {
        add_lea(selector, id, match);
    } else if (match.index
               && (is_memory_operand(selector, node.operands[0], size)
                   || is_memory_operand(selector, node.operands[1], size))) {
        select_two_address(selector, X86_ADD, id);
    } else {
        add_sized(selector, X86_ADD_OR_LEA, size)->immediate = (int32_t)match.offset;
        define_value(selector, id, TIE_PREFERRED);
        use_value(selector, match.index ? match.index : match.base, IN_REGISTER);
        if (match.index)
            use_register_or_slot(selector, match.base);
    }
}

static void select_multiplication(struct selector *selector, node_id id, struct ir_node node)
{
    unsigned size = get_type_size(node.type);
    node_id left = node.operands[0], right = node.operands[1];
    int64_t factor;
    if (get_constant(selector->function, right, &factor)
        && (factor == 3 || factor == 5 || factor == 9)) {
        add_lea(selector, id,
                (struct address_match){.base = left,
                                       .index = left,
                                       .shift = (uint8_t)(get_bit_width((uint64_t)factor) - 1)});
    } else if (is_immediate(selector, right)) {
        add_unary(selector, X86_IMUL_IMMEDIATE, size, id, left, size);
        use_immediate(selector, right);
    } else {
        select_two_address(selector, X86_IMUL, id);
    }
}

static void select_and(struct selector *selector, node_id id, struct ir_node node)
{
    const struct ir_function *function = selector->function;
    node_id left = node.operands[0];
    int64_t mask;
    if (get_constant(function, node.operands[1], &mask)) {
        if (mask == UINT8_MAX || mask == UINT16_MAX)
            add_unary(selector, mask == UINT8_MAX ? X86_MOVZXB : X86_MOVZXW, 4, id, left,
                      1 + (mask > UINT8_MAX));
        else if (mask == UINT32_MAX)
            add_unary(selector, X86_MOV, 4, id, left, 4);
        else if (mask == (uint32_t)mask) /* This clears the upper half too. */
            add_in_place(selector, X86_AND_IMMEDIATE, 4, id, left)->immediate = (int32_t)mask;
        else
            select_two_address(selector, X86_AND, id);
        return;
    }
    for (unsigned i = 0; i < 2 && has_feature(selector, CPU_X86_BMI); i++) {
        struct ir_node inverse = read_node(selector, node.operands[i]);
        if (can_fold(selector, node.operands[i], IR_XOR)
            && is_constant_equal(function, inverse.operands[1], -1)) {
            add_sized(selector, X86_ANDN, get_type_size(node.type));
            define_value(selector, id, TIE_NONE);
            use_value(selector, inverse.operands[0], IN_REGISTER);
            use_rm(selector, node.operands[!i], get_type_size(node.type));
            return;
        }
    }
    select_two_address(selector, X86_AND, id);
}

static void select_shift(struct selector *selector, node_id id, struct ir_node node)
{
    static const enum x86_opcode opcodes[] = {X86_SHL, X86_SHR, X86_SAR, X86_ROR};
    static const enum x86_opcode bmi_opcodes[] = {X86_SHLX, X86_SHRX, X86_SARX};
    enum x86_opcode opcode = opcodes[node.opcode - IR_SHL];
    unsigned size = get_type_size(node.type);
    node_id value = node.operands[0],
            count = strip_count_mask(selector, node.operands[1], node.type);
    bool has_bmi = has_feature(selector, CPU_X86_BMI2);
    int64_t constant;
    if (get_constant(selector->function, count, &constant)) {
        if (opcode == X86_SHL && constant == 1) {
            add_sized(selector, X86_ADD_OR_LEA, size);
            define_value(selector, id, TIE_PREFERRED);
            use_value(selector, value, IN_REGISTER);
            use_value(selector, value, IN_REGISTER);
        } else if (opcode == X86_ROR && has_bmi) {
            add_unary(selector, X86_RORX, size, id, value, size);
            get_last_instruction(selector)->immediate = (int32_t)constant;
        } else {
            add_in_place(selector, opcode + TO_IMMEDIATE_SHIFT, size, id, value)->immediate =
                (int32_t)constant;
        }
    } else if (opcode != X86_ROR && has_bmi) {
        add_sized(selector, bmi_opcodes[node.opcode - IR_SHL], size);
        define_value(selector, id, TIE_NONE);
        use_value(selector, count, IN_REGISTER);
        use_rm(selector, value, size);
    } else {
        struct ir_node negation = read_node(selector, count);
        bool is_left = opcode == X86_ROR && negation.opcode == IR_SUB
            && is_constant_equal(selector->function, negation.operands[0], 0);
        add_in_place(selector, is_left ? X86_ROL : opcode, size, id, value);
        use_fixed(selector, is_left ? negation.operands[1] : count, RCX);
    }
}

/* These take their first operand in rax, and write both rax and rdx. */
static void select_wide(struct selector *selector, enum x86_opcode opcode, node_id id,
                        physical_register result)
{
    struct ir_node node = read_node(selector, id);
    add_sized(selector, opcode, get_type_size(node.type))->clobbers = get_register_bit(RDX);
    define_fixed(selector, id, result);
    use_fixed(selector, node.operands[0], RAX);
    use_register_or_slot(selector, node.operands[1]);
}

/* For 0, the older instructions set the zero flag and no result. */
static void select_bit_scan(struct selector *selector, node_id id, struct ir_node node)
{
    unsigned size = get_type_size(node.type), bits = 8 * size;
    bool is_leading = node.opcode == IR_LEADING_ZEROS;
    if (has_feature(selector, is_leading ? CPU_X86_LZCNT : CPU_X86_BMI)) {
        add_unary(selector, is_leading ? X86_LZCNT : X86_TZCNT, size, id, node.operands[0], size);
        return;
    }
    node_id position = create_temporary(selector, node.type);
    node_id chosen = is_leading ? create_temporary(selector, node.type) : id;
    node_id for_zero = make_i32(selector->function, is_leading ? 2 * bits - 1 : bits);
    add_unary(selector, is_leading ? X86_BSR : X86_BSF, size, position, node.operands[0], size);
    add_in_place(selector, X86_CMOVCC, 4, chosen, for_zero)->condition = CC_NOT_EQUAL;
    use_value(selector, position, IN_REGISTER);
    if (is_leading)
        add_in_place(selector, X86_XOR_IMMEDIATE, 4, id, chosen)->immediate = (int32_t)bits - 1;
}

static void select_sign_extension(struct selector *selector, node_id id, struct ir_node node)
{
    unsigned size = get_type_size(node.type);
    if (node.opcode == IR_SIGN_EXTEND
        && (can_fold(selector, node.operands[0], IR_SIGN_EXTEND_8)
            || can_fold(selector, node.operands[0], IR_SIGN_EXTEND_16)))
        node = read_node(selector, node.operands[0]);
    if (node.opcode == IR_SIGN_EXTEND)
        add_unary(selector, X86_MOVSXD, size, id, node.operands[0], 4);
    else if (node.opcode == IR_SIGN_EXTEND_8)
        add_unary(selector, X86_MOVSXB, size, id, node.operands[0], 1);
    else
        add_unary(selector, X86_MOVSXW, size, id, node.operands[0], 2);
}

void select_integer_operation(struct selector *selector, node_id id)
{
    const struct ir_function *function = selector->function;
    struct ir_node node = read_node(selector, id);
    unsigned size = get_type_size(node.type);
    switch (node.opcode) {
    case IR_ADD: select_addition(selector, id, node); break;
    case IR_SUB:
        if (is_constant_equal(function, node.operands[0], 0))
            add_in_place(selector, X86_NEG, size, id, node.operands[1]);
        else
            select_two_address(selector, X86_SUB, id);
        break;
    case IR_MUL: select_multiplication(selector, id, node); break;
    case IR_UMUL_HIGH: select_wide(selector, X86_MUL, id, RDX); break;
    case IR_SMUL_HIGH: select_wide(selector, X86_IMUL_WIDE, id, RDX); break;
    case IR_UDIV: select_wide(selector, X86_DIV, id, RAX); break;
    case IR_SDIV: select_wide(selector, X86_IDIV, id, RAX); break;
    case IR_UREM: select_wide(selector, X86_DIV, id, RDX); break;
    case IR_SREM: select_wide(selector, X86_IDIV, id, RDX); break;
    case IR_AND: select_and(selector, id, node); break;
    case IR_OR: select_two_address(selector, X86_OR, id); break;
    case IR_XOR:
        if (is_constant_equal(function, node.operands[1], -1))
            add_in_place(selector, X86_NOT, size, id, node.operands[0]);
        else
            select_two_address(selector, X86_XOR, id);
        break;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ROTATE_RIGHT: select_shift(selector, id, node); break;
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS: select_bit_scan(selector, id, node); break;
    case IR_COUNT_ONES: add_unary(selector, X86_POPCNT, size, id, node.operands[0], size); break;
    case IR_SWAP_BYTES: add_in_place(selector, X86_BSWAP, size, id, node.operands[0]); break;
    case IR_ZERO_EXTEND: add_unary(selector, X86_MOV, 4, id, node.operands[0], 4); break;
    case IR_SIGN_EXTEND_8:
    case IR_SIGN_EXTEND_16:
    case IR_SIGN_EXTEND: select_sign_extension(selector, id, node); break;
    default: bug("x86-64 cannot select %s", opcode_descriptors[node.opcode].name);
    }
}
