/* Comparisons, and the instructions that read the flags. */
#include "translate/builtin/x86_64/select.h"

static enum x86_condition get_integer_condition(enum condition condition)
{
    static const enum x86_condition conditions[2][IF_ORDERED] = {
        {0, CC_EQUAL, CC_ABOVE, CC_ABOVE_OR_EQUAL, CC_BELOW, CC_BELOW_OR_EQUAL, CC_NOT_EQUAL},
        {0, CC_EQUAL, CC_GREATER, CC_GREATER_OR_EQUAL, CC_LESS, CC_LESS_OR_EQUAL, CC_NOT_EQUAL}};
    return conditions[!!(condition & AS_SIGNED)][condition & IF_ORDERED];
}

static void add_bit_test(struct selector *selector, node_id value, node_id bit)
{
    enum ir_type type = read_node(selector, value).type;
    add_sized(selector, X86_BT, get_type_size(type));
    use_value(selector, strip_count_mask(selector, bit, type), IN_REGISTER);
    use_value(selector, value, IN_REGISTER);
}

static void add_mask_test(struct selector *selector, node_id value, int64_t mask, unsigned size)
{
    unsigned byte = (unsigned)__builtin_ctzll((uint64_t)mask) / 8;
    bool is_in_one_byte = (uint64_t)mask >> 8 * byte <= UINT8_MAX;
    if (is_in_one_byte && is_memory_operand(selector, value, byte + 1)) {
        add_sized(selector, X86_TEST_IMMEDIATE, 1)->immediate = (int32_t)(mask >> 8 * byte);
        use_access(selector, value, (int32_t)byte);
        return;
    }
    size = is_in_one_byte && !byte ? 1 : mask > 0 ? 4 : size;
    add_sized(selector, X86_TEST_IMMEDIATE, size)->immediate = (int32_t)mask;
    use_rm(selector, value, size);
}

/* For `left & right`. Returns the condition for a result that is not 0. */
static enum x86_condition select_test(struct selector *selector, node_id left, node_id right)
{
    const struct ir_function *function = selector->function;
    struct ir_node first = read_node(selector, left), second = read_node(selector, right);
    unsigned size = get_type_size(first.type);
    if (is_constant_equal(function, right, 1) && can_fold(selector, left, IR_LSHR)
        && read_node(selector, first.operands[1]).opcode != IR_CONSTANT) {
        add_bit_test(selector, first.operands[0], first.operands[1]);
        return CC_BELOW;
    }
    if (can_fold(selector, left, IR_SHL) && is_constant_equal(function, first.operands[0], 1)) {
        add_bit_test(selector, right, first.operands[1]);
        return CC_BELOW;
    }
    if (second.opcode == IR_CONSTANT && is_immediate(selector, right)) {
        add_mask_test(selector, left, second.constant, size);
        return CC_NOT_EQUAL;
    }
    bool is_swapped = is_memory_operand(selector, left, size);
    add_sized(selector, X86_TEST, size);
    use_value(selector, is_swapped ? right : left, IN_REGISTER);
    use_rm(selector, is_swapped ? left : right, size);
    return CC_NOT_EQUAL;
}

/* If `value` is extended from fewer bytes that can be compared with `constant` in its place,
 * replaces it, adjusts the condition and returns their number. */
static unsigned narrow_comparison(const struct selector *selector, node_id *value, int64_t constant,
                                  enum condition *condition)
{
    struct ir_node node = read_node(selector, *value);
    if (can_fold(selector, *value, IR_SIGN_EXTEND_8)
        || can_fold(selector, *value, IR_SIGN_EXTEND_16)) {
        if (constant != (int8_t)constant)
            return get_type_size(node.type);
        *value = node.operands[0];
        return node.opcode == IR_SIGN_EXTEND_8 ? 1 : 2;
    }
    /* An immediate of 16 bits stalls some decoders. */
    bool is_byte = node.width == 8 && (uint64_t)constant <= UINT8_MAX;
    if (!is_byte && !(node.width == 16 && (uint64_t)constant <= INT8_MAX))
        return get_type_size(node.type);
    if (can_fold(selector, *value, IR_AND)
        && is_constant_equal(selector->function, node.operands[1],
                             (int64_t)get_low_mask(node.width)))
        *value = node.operands[0];
    else if (!can_fold_load(selector, *value))
        return get_type_size(node.type);
    *condition &= ~AS_SIGNED;
    return is_byte ? 1 : 2;
}

static enum x86_condition compare_with_constant(struct selector *selector, enum condition condition,
                                                node_id left, int64_t constant)
{
    struct ir_node node = read_node(selector, left);
    bool is_equality = condition == IF_EQUAL || condition == IF_NOT_EQUAL;
    if (!constant && is_equality && can_fold(selector, left, IR_AND))
        return select_test(selector, node.operands[0], node.operands[1]) ^ (condition == IF_EQUAL);
    unsigned size = narrow_comparison(selector, &left, constant, &condition);
    add_sized(selector, X86_CMP_IMMEDIATE, size)->immediate = (int32_t)constant;
    use_rm(selector, left, size);
    return get_integer_condition(condition);
}

static enum x86_condition compare_integers(struct selector *selector, struct ir_node comparison)
{
    enum condition condition = comparison.variant;
    node_id left = comparison.operands[0], right = comparison.operands[1];
    unsigned size = get_type_size(comparison.operation_type);
    if (is_immediate(selector, right)) {
        if (read_node(selector, right).opcode == IR_CONSTANT)
            return compare_with_constant(selector, condition, left,
                                         read_node(selector, right).constant);
        add_sized(selector, X86_CMP_IMMEDIATE, size)->symbol = right;
        use_rm(selector, left, size);
        return get_integer_condition(condition);
    }
    unsigned left_width = read_node(selector, left).width,
             right_width = read_node(selector, right).width;
    unsigned width = left_width > right_width ? left_width : right_width;
    if (width <= 16 && (can_fold_load(selector, left) || can_fold_load(selector, right))) {
        size = width <= 8 ? 1 : 2;
        condition &= ~AS_SIGNED;
    }
    bool is_swapped =
        is_memory_operand(selector, left, size) && !is_memory_operand(selector, right, size);
    add_sized(selector, X86_CMP, size);
    use_value(selector, is_swapped ? right : left, IN_REGISTER);
    use_rm(selector, is_swapped ? left : right, size);
    return get_integer_condition(is_swapped ? swap_condition(condition) : condition);
}

static bool needs_two_flags(struct ir_node node)
{
    return node.opcode == IR_FCOMPARE
        && (node.variant == IF_EQUAL || node.variant == (IF_ALWAYS ^ IF_EQUAL));
}

/* Unordered operands set the flags as both less and equal do, and set parity too. */
static enum x86_condition compare_floats(struct selector *selector, struct ir_node comparison)
{
    static const enum x86_condition ordered_conditions[] = {[IF_EQUAL] = CC_ORDERED_EQUAL,
                                                            [IF_GREATER] = CC_ABOVE,
                                                            [IF_GREATER | IF_EQUAL] =
                                                                CC_ABOVE_OR_EQUAL,
                                                            [IF_NOT_EQUAL] = CC_NOT_EQUAL,
                                                            [IF_ORDERED] = CC_NO_PARITY};
    bool is_inverted = comparison.variant & IF_UNORDERED;
    enum condition condition = comparison.variant ^ (is_inverted ? IF_ALWAYS : 0);
    bool is_swapped = (condition & IF_NOT_EQUAL) == IF_LESS;
    add_instruction(selector, comparison.operation_type == IR_F32 ? X86_UCOMISS : X86_UCOMISD,
                    IR_VOID);
    use_value(selector, comparison.operands[is_swapped], IN_REGISTER);
    use_rm(selector, comparison.operands[!is_swapped], get_type_size(comparison.operation_type));
    return ordered_conditions[is_swapped ? swap_condition(condition) : condition] ^ is_inverted;
}

static enum x86_condition select_comparison(struct selector *selector, struct ir_node node)
{
    return node.opcode == IR_COMPARE ? compare_integers(selector, node)
                                     : compare_floats(selector, node);
}

enum x86_condition select_condition(struct selector *selector, node_id condition,
                                    bool is_for_branch)
{
    struct ir_node node = read_node(selector, condition);
    if (can_fold_comparison(selector, condition) && (is_for_branch || !needs_two_flags(node)))
        return select_comparison(selector, node);
    return compare_with_constant(selector, IF_NOT_EQUAL, condition, 0);
}

void select_comparison_value(struct selector *selector, node_id id)
{
    enum { PREDICATE_EQUAL = 0, PREDICATE_NOT_EQUAL = 4 };
    struct ir_node node = read_node(selector, id);
    if (!needs_two_flags(node)) {
        enum x86_condition condition = select_comparison(selector, node);
        add_sized(selector, X86_SETCC, 4)->condition = condition;
        define_value(selector, id, TIE_NONE);
        return;
    }
    node_id mask = create_temporary(selector, node.operation_type);
    node_id bits = create_temporary(selector, IR_I32);
    add_sse_binary(selector, X86_FCMP, node.operation_type, mask, node.operands[0],
                   node.operands[1])
        ->immediate = node.variant == IF_EQUAL ? PREDICATE_EQUAL : PREDICATE_NOT_EQUAL;
    add_sized(selector, X86_MOVD_TO_INTEGER, 4);
    define_value(selector, bits, TIE_NONE);
    use_value(selector, mask, IN_REGISTER);
    add_sized(selector, X86_AND_IMMEDIATE, 4)->immediate = 1;
    define_value(selector, id, TIE_REQUIRED);
    use_value(selector, bits, IN_REGISTER);
}

/* minss returns its first operand if that is less, and otherwise the second; maxss likewise. */
static bool select_minimum_or_maximum(struct selector *selector, node_id id, struct ir_node node)
{
    struct ir_node comparison = read_node(selector, node.operands[0]);
    if (comparison.opcode != IR_FCOMPARE)
        return false;
    bool is_inverted = comparison.variant & IF_UNORDERED;
    enum condition condition = comparison.variant ^ (is_inverted ? IF_ALWAYS : 0);
    node_id first = node.operands[1 + is_inverted], second = node.operands[2 - is_inverted];
    bool is_swapped = comparison.operands[0] != first;
    if (comparison.operands[is_swapped] != first || comparison.operands[!is_swapped] != second
        || (condition != IF_LESS && condition != IF_GREATER))
        return false;
    add_sse_binary(selector, (condition == IF_LESS) != is_swapped ? X86_FMIN : X86_FMAX, node.type,
                   id, first, second);
    return true;
}

void select_conditional_move(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    if (is_float_type(node.type) && select_minimum_or_maximum(selector, id, node))
        return;
    enum x86_condition condition = select_condition(selector, node.operands[0], false);
    /* A constant is made in the result's register, and then perhaps replaced. */
    bool is_swapped = is_rematerializable(get_node(selector->function, node.operands[1]));
    node_id initial = node.operands[is_swapped ? 1 : 2], other = node.operands[is_swapped ? 2 : 1];
    if (!is_integer_type(node.type)) {
        add_instruction(selector, X86_FLOAT_SELECT, node.type)->condition = condition ^ is_swapped;
        define_value(selector, id, TIE_REQUIRED);
        use_value(selector, initial, IN_REGISTER);
        use_value(selector, other, IN_REGISTER);
        return;
    }
    bool is_constant = is_rematerializable(get_node(selector->function, initial));
    add_sized(selector, is_constant ? X86_CMOVCC : X86_SELECT, get_type_size(node.type))
        ->condition = condition ^ is_swapped;
    define_value(selector, id, is_constant ? TIE_REQUIRED : TIE_PREFERRED);
    use_register_or_slot(selector, initial);
    use_register_or_slot(selector, other);
}
