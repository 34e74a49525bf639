/* Comparisons, and the instructions that read the flags. */
#include "translate/builtin/aarch64/select.h"

enum { MAX_CHAIN_LENGTH = 4, MAX_CONDITIONAL_IMMEDIATE = 31 };

static enum a64_condition get_integer_condition(enum condition condition)
{
    static const enum a64_condition conditions[2][IF_ORDERED] = {
        {0, COND_EQ, COND_HI, COND_HS, COND_LO, COND_LS, COND_NE},
        {0, COND_EQ, COND_GT, COND_GE, COND_LT, COND_LE, COND_NE}};
    return conditions[!!(condition & AS_SIGNED)][condition & IF_ORDERED];
}

/* The immediate of a conditional comparison, which compares if `guard` holds, and otherwise sets
 * the flags so that `fallback` does. */
static uint32_t encode_guard(enum a64_condition guard, enum a64_condition fallback)
{
    enum { V = 1, C = 2, Z = 4, N = 8 };
    static const uint8_t flags[] = {[COND_EQ] = Z, [COND_HS] = C, [COND_MI] = N, [COND_VS] = V,
                                    [COND_HI] = C, [COND_LT] = N, [COND_LE] = Z};
    return (uint32_t)guard << CONDITION_SHIFT | flags[fallback];
}

static bool is_zero_test(const struct selector *selector, struct ir_node comparison)
{
    return (comparison.variant == IF_EQUAL || comparison.variant == IF_NOT_EQUAL)
        && is_constant_equal(selector->function, comparison.operands[1], 0);
}

static enum a64_condition compare_integers(struct selector *selector, struct ir_node node)
{
    node_id left = node.operands[0], right = node.operands[1];
    bool is_swapped = read_node(selector, right).opcode != IR_CONSTANT
        && !is_complex_a64_operand(selector, right) && is_complex_a64_operand(selector, left);
    if (is_zero_test(selector, node) && can_fold(selector, left, IR_AND))
        add_a64_logic(selector, A64_ANDS, NULL_NODE, read_node(selector, left));
    else
        add_a64_arithmetic(selector, A64_SUBS, node.operation_type, NULL_NODE,
                           node.operands[is_swapped], node.operands[!is_swapped]);
    return get_integer_condition(is_swapped ? swap_condition(node.variant) : node.variant);
}

static enum a64_condition compare_floats(struct selector *selector, struct ir_node node)
{
    static const enum a64_condition ordered_conditions[] = {
        [IF_EQUAL] = COND_EQ,  [IF_GREATER] = COND_GT,         [IF_GREATER | IF_EQUAL] = COND_GE,
        [IF_LESS] = COND_MI,   [IF_LESS | IF_EQUAL] = COND_LS, [IF_NOT_EQUAL] = COND_NE,
        [IF_ORDERED] = COND_VC};
    bool is_inverted = node.variant & IF_UNORDERED;
    unsigned condition = node.variant ^ (is_inverted ? IF_ALWAYS : 0);
    node_id left = node.operands[0], right = node.operands[1];
    bool is_zero = is_constant_equal(selector->function, right, 0);
    add_a64(selector, is_zero ? A64_FCMP_ZERO : A64_FCMP, node.operation_type, NULL_NODE, left,
            is_zero ? NULL_NODE : right, 0);
    /* No condition means less or greater, so unordered operands are made to look equal. */
    if (condition == IF_NOT_EQUAL)
        add_a64(selector, A64_FCCMP, node.operation_type, NULL_NODE, left, right,
                encode_guard(COND_VC, COND_EQ));
    return ordered_conditions[condition] ^ is_inverted;
}

static enum a64_condition select_comparison(struct selector *selector, struct ir_node node)
{
    return node.opcode == IR_COMPARE ? compare_integers(selector, node)
                                     : compare_floats(selector, node);
}

/* Whether the node is an AND or OR of comparisons, of which at most the first is not of integers.
 * If so, sets `last` to the index of the operand to evaluate last. */
static bool match_chain(const struct selector *selector, node_id id, unsigned length,
                        unsigned *last)
{
    struct ir_node node = read_node(selector, id);
    if (length == MAX_CHAIN_LENGTH
        || !(can_fold(selector, id, IR_AND) || can_fold(selector, id, IR_OR)))
        return false;
    unsigned inner_last;
    for (*last = 2; (*last)-- > 0;)
        if (read_node(selector, node.operands[*last]).opcode == IR_COMPARE
            && can_fold_comparison(selector, node.operands[*last])
            && (can_fold_comparison(selector, node.operands[!*last])
                || match_chain(selector, node.operands[!*last], length + 1, &inner_last)))
            return true;
    return false;
}

static enum a64_condition select_chain(struct selector *selector, struct ir_node node,
                                       unsigned last)
{
    struct ir_node comparison = read_node(selector, node.operands[last]);
    enum a64_condition condition = get_integer_condition(comparison.variant);
    bool is_or = node.opcode == IR_OR;
    uint32_t bits = encode_guard(select_a64_condition(selector, node.operands[!last]) ^ is_or,
                                 condition ^ !is_or);
    int64_t constant;
    if (get_constant(selector->function, comparison.operands[1], &constant)
        && constant >= -MAX_CONDITIONAL_IMMEDIATE && constant <= MAX_CONDITIONAL_IMMEDIATE)
        add_a64(selector, constant < 0 ? A64_CCMN_IMMEDIATE : A64_CCMP_IMMEDIATE,
                comparison.operation_type, NULL_NODE, comparison.operands[0], NULL_NODE,
                bits | (uint32_t)(constant < 0 ? -constant : constant) << 16);
    else
        add_a64(selector, A64_CCMP, comparison.operation_type, NULL_NODE, comparison.operands[0],
                comparison.operands[1], bits);
    return condition;
}

enum a64_condition select_a64_condition(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    unsigned last;
    if (can_fold_comparison(selector, id))
        return select_comparison(selector, node);
    if (match_chain(selector, id, 1, &last))
        return select_chain(selector, node, last);
    if (can_fold(selector, id, IR_AND))
        add_a64_logic(selector, A64_ANDS, NULL_NODE, node);
    else
        add_a64(selector, A64_SUBS_IMMEDIATE, IR_I32, NULL_NODE, id, NULL_NODE, 0);
    return COND_NE;
}

void add_a64_conditional(struct selector *selector, enum a64_opcode opcode, node_id result,
                         enum a64_condition condition, node_id if_true, node_id if_false)
{
    begin_a64(selector, opcode, read_node(selector, result).type, result,
              (uint32_t)condition << CONDITION_SHIFT);
    use_a64_operand(selector, if_true);
    use_a64_operand(selector, if_false);
}

void select_a64_comparison(struct selector *selector, node_id id)
{
    add_a64_conditional(selector, A64_CSINC, id,
                        select_comparison(selector, read_node(selector, id)) ^ 1, NULL_NODE,
                        NULL_NODE);
}

/* Returns the instruction that computes `*value` as its second choice, and replaces that by the
 * instruction's operand. */
static enum a64_opcode match_choice(const struct selector *selector, node_id *value)
{
    const struct ir_function *function = selector->function;
    struct ir_node node = read_node(selector, *value);
    if (node.opcode == IR_CONSTANT && (node.constant == 1 || node.constant == -1)) {
        *value = NULL_NODE;
        return node.constant == 1 ? A64_CSINC : A64_CSINV;
    }
    if (can_fold(selector, *value, IR_ADD) && is_constant_equal(function, node.operands[1], 1)) {
        *value = node.operands[0];
        return A64_CSINC;
    }
    if (can_fold(selector, *value, IR_SUB) && is_constant_equal(function, node.operands[0], 0)) {
        *value = node.operands[1];
        return A64_CSNEG;
    }
    return A64_CSEL;
}

void select_a64_select(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    enum a64_condition condition = select_a64_condition(selector, node.operands[0]);
    node_id *choices = node.operands + 1;
    enum a64_opcode opcode =
        is_float_type(node.type) ? A64_FCSEL : match_choice(selector, &choices[1]);
    bool is_swapped = opcode == A64_CSEL;
    if (is_swapped)
        opcode = match_choice(selector, &choices[0]);
    add_a64_conditional(selector, opcode, id, condition ^ is_swapped, choices[is_swapped],
                        choices[!is_swapped]);
}

static void add_branch(struct selector *selector, enum a64_opcode opcode, enum ir_type type,
                       node_id value, uint32_t immediate, bool is_inverted)
{
    struct machine_instruction *branch = add_instruction(selector, MACHINE_BRANCH, type);
    branch->condition = (uint8_t)(2 * opcode + is_inverted);
    branch->immediate = (int32_t)immediate;
    if (value)
        use_value(selector, value, IN_REGISTER);
}

static void branch_on_bit(struct selector *selector, node_id value, unsigned bit, bool if_set)
{
    add_branch(selector, A64_TBZ, IR_VOID, value, bit / 32 << 31 | bit % 32 << 19, if_set);
}

/* Returns false for an AND, unless it tests one bit. */
static bool branch_on_zero(struct selector *selector, node_id value, bool is_inverted)
{
    struct ir_node node = read_node(selector, value);
    if (!can_fold(selector, value, IR_AND)) {
        add_branch(selector, A64_CBZ, node.type, value, 0, is_inverted);
        return true;
    }
    struct ir_node mask = read_node(selector, node.operands[1]);
    if (mask.opcode != IR_CONSTANT
        || !is_power_of_two((uint64_t)mask.constant & get_low_mask(mask.width)))
        return false;
    branch_on_bit(selector, node.operands[0], mask.width - 1U, is_inverted);
    return true;
}

static bool branch_without_flags(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    unsigned last;
    if (!can_fold_comparison(selector, id))
        return !match_chain(selector, id, 1, &last) && branch_on_zero(selector, id, true);
    if (node.opcode != IR_COMPARE)
        return false;
    if (is_zero_test(selector, node))
        return branch_on_zero(selector, node.operands[0], node.variant == IF_NOT_EQUAL);
    enum a64_condition condition = get_integer_condition(node.variant);
    if (condition < COND_GE
        || !is_constant_equal(selector->function, node.operands[1], condition >= COND_GT ? -1 : 0))
        return false;
    branch_on_bit(selector, node.operands[0], get_type_bits(node.operation_type) - 1,
                  condition == COND_LT || condition == COND_LE);
    return true;
}

void select_a64_branch(struct selector *selector, node_id condition)
{
    if (!branch_without_flags(selector, condition))
        add_branch(selector, A64_B_CONDITION, IR_VOID, NULL_NODE,
                   select_a64_condition(selector, condition), false);
}
