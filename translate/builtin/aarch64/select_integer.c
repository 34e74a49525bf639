/* Integer arithmetic, with the shifts and extensions that an instruction can apply to an operand.
 */
#include "translate/builtin/aarch64/select.h"

struct second_operand {
    node_id value;
    bool is_extended;
    uint32_t bits;
};

/* Whether the node is a foldable `opcode` with a constant right operand. */
static bool can_fold_with_constant(const struct selector *selector, node_id id,
                                   enum ir_opcode opcode, int64_t *constant)
{
    return can_fold(selector, id, opcode)
        && get_constant(selector->function, read_node(selector, id).operands[1], constant);
}

static bool is_low_mask(int64_t mask)
{
    return mask > 0 && is_power_of_two((uint64_t)mask + 1);
}

/* A shift is free in each of its users, so they all fold it. */
static struct second_operand match_shift(const struct selector *selector, node_id id,
                                         bool allows_rotation)
{
    struct ir_node node = read_node(selector, id);
    int64_t count;
    if (node.opcode < IR_SHL || node.opcode > (allows_rotation ? IR_ROTATE_RIGHT : IR_ASHR)
        || !get_constant(selector->function, node.operands[1], &count)
        || !is_in_same_loop(selector, id)
        || (node.use_count > 1 && (node.opcode != IR_SHL || count > 4)))
        return (struct second_operand){.value = id};
    return (struct second_operand){
        node.operands[0], false,
        encode_shifted_operand(SHIFT_LSL + (node.opcode - IR_SHL), (unsigned)count)};
}

static bool match_extension(const struct selector *selector, node_id id,
                            enum a64_extension *extension)
{
    struct ir_node node = read_node(selector, id);
    int64_t mask;
    if (can_fold_with_constant(selector, id, IR_AND, &mask)
        && (mask == UINT8_MAX || mask == UINT16_MAX))
        *extension = mask == UINT8_MAX ? EXTEND_UXTB : EXTEND_UXTH;
    else if (node.opcode == IR_SIGN_EXTEND_8 || node.opcode == IR_SIGN_EXTEND_16)
        *extension = node.opcode == IR_SIGN_EXTEND_8 ? EXTEND_SXTB : EXTEND_SXTH;
    else if (node.opcode == IR_SIGN_EXTEND)
        *extension = EXTEND_SXTW;
    else if (node.opcode == IR_ZERO_EXTEND && read_node(selector, node.operands[0]).is_dirty)
        *extension = EXTEND_UXTW;
    else
        return false;
    return can_fold(selector, id, node.opcode);
}

static struct second_operand match_arithmetic_operand(const struct selector *selector, node_id id)
{
    enum a64_extension extension;
    int64_t count;
    bool is_scaled = can_fold_with_constant(selector, id, IR_SHL, &count) && count <= 4;
    node_id extended = is_scaled ? read_node(selector, id).operands[0] : id;
    if (!match_extension(selector, extended, &extension))
        return match_shift(selector, id, false);
    return (struct second_operand){
        read_node(selector, extended).operands[0], true,
        encode_extended_operand(extension, is_scaled ? (unsigned)count : 0)};
}

bool is_complex_a64_operand(const struct selector *selector, node_id id)
{
    return match_arithmetic_operand(selector, id).value != id;
}

void add_a64_arithmetic(struct selector *selector, enum a64_opcode opcode, enum ir_type type,
                        node_id result, node_id left, node_id right)
{
    int64_t constant;
    uint32_t bits;
    if (get_constant(selector->function, right, &constant) && constant != INT64_MIN
        && encode_a64_arithmetic_immediate(constant < 0 ? -constant : constant, &bits)) {
        enum a64_opcode opposite = opcode == A64_SUBS ? A64_ADDS_IMMEDIATE
            : opcode == A64_ADD                       ? A64_SUB_IMMEDIATE
                                                      : A64_ADD_IMMEDIATE;
        add_a64(selector, constant < 0 ? opposite : opcode + FORM_IMMEDIATE, type, result, left,
                NULL_NODE, bits);
        return;
    }
    /* In the extended form, 31 is the stack pointer. */
    struct second_operand operand = is_constant_equal(selector->function, left, 0)
        ? match_shift(selector, right, false)
        : match_arithmetic_operand(selector, right);
    begin_a64(selector, opcode + (operand.is_extended ? FORM_EXTENDED : 0), type, result,
              operand.bits);
    use_a64_operand(selector, left);
    use_value(selector, operand.value, IN_REGISTER);
}

/* Whether the factor is an extended i32, or a constant that could be one. */
static bool is_narrow_factor(const struct selector *selector, node_id id, enum ir_opcode extension)
{
    struct ir_node node = read_node(selector, id);
    if (node.opcode != IR_CONSTANT)
        return node.opcode == extension;
    return extension == IR_ZERO_EXTEND ? node.width <= 32 : node.constant == (int32_t)node.constant;
}

/* `addend` may be null. */
static void add_multiplication(struct selector *selector, node_id result, struct ir_node product,
                               node_id addend, bool subtracts)
{
    enum a64_opcode opcode = A64_MADD;
    for (enum ir_opcode extension = IR_ZERO_EXTEND; extension <= IR_SIGN_EXTEND; extension++)
        if (read_node(selector, product.operands[0]).opcode == extension
            && is_narrow_factor(selector, product.operands[1], extension))
            opcode = extension == IR_ZERO_EXTEND ? A64_UMADDL : A64_SMADDL;
    begin_a64(selector, opcode + subtracts, product.type, result, 0);
    for (unsigned i = 0; i < 2; i++) {
        struct ir_node factor = read_node(selector, product.operands[i]);
        bool is_extension = opcode != A64_MADD && factor.opcode != IR_CONSTANT;
        use_value(selector, is_extension ? factor.operands[0] : product.operands[i], IN_REGISTER);
    }
    use_a64_operand(selector, addend);
}

static void select_multiplication(struct selector *selector, node_id id, struct ir_node node)
{
    int64_t factor;
    if (get_constant(selector->function, node.operands[1], &factor) && factor > 2
        && is_power_of_two((uint64_t)factor - 1))
        add_a64(selector, A64_ADD, node.type, id, node.operands[0], node.operands[0],
                encode_shifted_operand(SHIFT_LSL, get_bit_width((uint64_t)factor) - 1));
    else
        add_multiplication(selector, id, node, NULL_NODE, false);
}

static void select_sum(struct selector *selector, node_id id, struct ir_node node)
{
    bool is_addition = node.opcode == IR_ADD;
    for (unsigned i = 2; i-- > !is_addition;) {
        node_id term = node.operands[i], other = node.operands[!i];
        if (can_fold(selector, term, IR_MUL)) {
            add_multiplication(selector, id, read_node(selector, term), other, !is_addition);
            return;
        }
        bool is_negation = !is_addition && is_constant_equal(selector->function, other, 0);
        if ((is_addition || is_negation) && can_fold(selector, term, IR_COMPARE)
            && can_fold_comparison(selector, term)) {
            add_a64_conditional(selector, is_addition ? A64_CSINC : A64_CSINV, id,
                                select_a64_condition(selector, term) ^ 1, other, other);
            return;
        }
    }
    bool is_swapped = is_addition && read_node(selector, node.operands[1]).opcode != IR_CONSTANT
        && !is_complex_a64_operand(selector, node.operands[1])
        && is_complex_a64_operand(selector, node.operands[0]);
    add_a64_arithmetic(selector, is_addition ? A64_ADD : A64_SUB, node.type, id,
                       node.operands[is_swapped], node.operands[!is_swapped]);
}

static bool is_inversion(const struct selector *selector, node_id id)
{
    int64_t mask;
    return can_fold_with_constant(selector, id, IR_XOR, &mask) && mask == -1;
}

void add_a64_logic(struct selector *selector, enum a64_opcode opcode, node_id result,
                   struct ir_node node)
{
    node_id left = node.operands[0], right = node.operands[1];
    int64_t constant;
    uint32_t bits;
    bool is_constant = get_constant(selector->function, right, &constant);
    if (is_constant && encode_a64_logical_immediate(node.type, constant, &bits)) {
        add_a64(selector, opcode + FORM_IMMEDIATE, node.type, result, left, NULL_NODE, bits);
        return;
    }
    bool is_inverted = is_constant && constant == -1 && opcode == A64_EOR;
    if (is_inverted) {
        opcode = A64_ORR;
        right = left;
        left = NULL_NODE;
    } else {
        if (!is_inversion(selector, right)
            && (is_inversion(selector, left) || match_shift(selector, left, true).value != left)) {
            left = node.operands[1];
            right = node.operands[0];
        }
        is_inverted = is_inversion(selector, right);
        right = is_inverted ? read_node(selector, right).operands[0] : right;
    }
    struct second_operand operand = match_shift(selector, right, true);
    begin_a64(selector, opcode + (is_inverted ? FORM_INVERTED : 0), node.type, result,
              operand.bits);
    use_a64_operand(selector, left);
    use_value(selector, operand.value, IN_REGISTER);
}

/* Takes the bits of `source` from 0 to `top`, and shifts them right by `count`, which may be
 * negative. Neither `top` nor the field's new position may exceed the type. */
static void add_bit_field(struct selector *selector, bool is_signed, node_id result, node_id source,
                          int64_t top, int64_t count)
{
    enum ir_type type = read_node(selector, result).type;
    uint32_t rotation = (uint32_t)count & (get_type_bits(type) - 1);
    add_a64(selector, is_signed ? A64_SBFM : A64_UBFM, type, result, source, NULL_NODE,
            rotation << 16 | (uint32_t)top << 10);
}

static void select_and(struct selector *selector, node_id id, struct ir_node node)
{
    int64_t mask, count;
    if (get_constant(selector->function, node.operands[1], &mask) && is_low_mask(mask)
        && can_fold_with_constant(selector, node.operands[0], IR_LSHR, &count)
        && count + get_bit_width((uint64_t)mask) <= get_type_bits(node.type))
        add_bit_field(selector, false, id, read_node(selector, node.operands[0]).operands[0],
                      count + get_bit_width((uint64_t)mask) - 1, count);
    else
        add_a64_logic(selector, A64_AND, id, node);
}

static void select_shift(struct selector *selector, node_id id, struct ir_node node)
{
    node_id value = node.operands[0], inner = read_node(selector, value).operands[0];
    int64_t count, constant, top = get_type_bits(node.type) - 1;
    bool is_signed = node.opcode == IR_ASHR;
    if (!get_constant(selector->function, node.operands[1], &count))
        add_a64(selector, A64_LSLV + (node.opcode - IR_SHL), node.type, id, value,
                strip_count_mask(selector, node.operands[1], node.type), 0);
    else if (node.opcode == IR_ROTATE_RIGHT)
        add_a64(selector, A64_EXTR, node.type, id, value, value, (uint32_t)count << 10);
    else if (node.opcode != IR_SHL && can_fold_with_constant(selector, value, IR_SHL, &constant))
        add_bit_field(selector, is_signed, id, inner, top - constant, count - constant);
    else if (node.opcode != IR_SHL)
        add_bit_field(selector, is_signed, id, value, top, count);
    else if (can_fold_with_constant(selector, value, IR_AND, &constant) && is_low_mask(constant)
             && get_bit_width((uint64_t)constant) <= top - count)
        add_bit_field(selector, false, id, inner, get_bit_width((uint64_t)constant) - 1, -count);
    else
        add_bit_field(selector, false, id, value, top - count, -count);
}

static void select_sign_extension(struct selector *selector, node_id id, node_id value,
                                  unsigned size_log2)
{
    struct ir_node load = read_node(selector, value);
    if (can_fold_load(selector, value) && get_access_size(&load) == 1U << size_log2)
        select_a64_load(selector, A64_LDRSB + size_log2, id, value);
    else
        add_bit_field(selector, true, id, value, (8 << size_log2) - 1, 0);
}

/* Only the vector unit counts bits. */
static void select_count_ones(struct selector *selector, node_id id, struct ir_node node)
{
    bool is_wide = node.type == IR_I64;
    node_id bytes = create_temporary(selector, IR_I8X16),
            counts = create_temporary(selector, IR_I8X16);
    node_id sum = create_temporary(selector, IR_F32);
    add_a64(selector, is_wide ? A64_FMOV_FROM_X : A64_FMOV_FROM_W, is_wide ? IR_F64 : IR_F32, bytes,
            node.operands[0], NULL_NODE, 0);
    add_a64(selector, A64_V_CNT, IR_I8X16, counts, bytes, NULL_NODE, 0);
    add_a64(selector, A64_V_ADDV, IR_I8X16, sum, counts, NULL_NODE, 0);
    add_a64(selector, A64_FMOV_TO_W, IR_F32, id, sum, NULL_NODE, 0);
}

bool select_a64_integer(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    node_id value = node.operands[0];
    switch (node.opcode) {
    case IR_ADD:
    case IR_SUB: select_sum(selector, id, node); break;
    case IR_MUL: select_multiplication(selector, id, node); break;
    case IR_AND: select_and(selector, id, node); break;
    case IR_OR: add_a64_logic(selector, A64_ORR, id, node); break;
    case IR_XOR: add_a64_logic(selector, A64_EOR, id, node); break;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ROTATE_RIGHT: select_shift(selector, id, node); break;
    case IR_SIGN_EXTEND_8: select_sign_extension(selector, id, value, 0); break;
    case IR_SIGN_EXTEND_16: select_sign_extension(selector, id, value, 1); break;
    case IR_SIGN_EXTEND: select_sign_extension(selector, id, value, 2); break;
    case IR_ZERO_EXTEND:
        begin_a64(selector, A64_ORR, IR_I32, id, 0);
        use_a64_operand(selector, NULL_NODE);
        use_value(selector, value, IN_REGISTER);
        break;
    case IR_ABS:
        add_a64(selector, A64_SUBS_IMMEDIATE, node.type, NULL_NODE, value, NULL_NODE, 0);
        add_a64_conditional(selector, A64_CSNEG, id, COND_GE, value, value);
        break;
    case IR_COUNT_ONES: select_count_ones(selector, id, node); break;
    default: return false;
    }
    return true;
}
