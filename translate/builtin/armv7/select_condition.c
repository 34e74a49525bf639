/* Comparisons, and the instructions that read the flags. */
#include "translate/builtin/armv7/select.h"

static enum arm_condition get_integer_condition(enum condition condition)
{
    static const enum arm_condition conditions[2][IF_ORDERED] = {
        {0, ARM_EQ, ARM_HI, ARM_HS, ARM_LO, ARM_LS, ARM_NE},
        {0, ARM_EQ, ARM_GT, ARM_GE, ARM_LT, ARM_LE, ARM_NE}};
    return conditions[!!(condition & AS_SIGNED)][condition & IF_ORDERED];
}

static struct machine_instruction *add_comparison(struct selector *selector, enum arm_opcode opcode,
                                                  node_id left, node_id right)
{
    return add_data_operation(selector, NULL_NODE,
                              match_data_operation(selector, opcode, left, right));
}

/* Sets the N and Z flags. */
static void test_value(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    if (can_fold(selector, id, IR_AND))
        add_comparison(selector, ARM_TST, node.operands[0], node.operands[1]);
    else
        add_data_operation(selector, NULL_NODE,
                           (struct data_operation){ARM_CMP, id, {.bits = ARM_IMMEDIATE}})
            ->variant = ARM_ZERO_TEST;
}

static enum arm_condition compare_words(struct selector *selector, enum condition condition,
                                        node_id left, node_id right)
{
    enum arm_condition result = get_integer_condition(condition);
    bool is_zero = is_constant_equal(selector->function, right, 0);
    if (is_zero && (result == ARM_EQ || result == ARM_NE)) {
        test_value(selector, left);
        return result;
    }
    if (is_zero ? result == ARM_LT || result == ARM_GE
                : (result == ARM_GT || result == ARM_LE)
                && is_constant_equal(selector->function, right, -1)) {
        test_value(selector, left);
        return result == ARM_LT || result == ARM_LE ? ARM_MI : ARM_PL;
    }
    struct data_operation direct = match_data_operation(selector, ARM_CMP, left, right);
    struct data_operation swapped = match_data_operation(selector, ARM_CMP, right, left);
    bool is_swapped = !direct.right.bits && swapped.right.bits;
    add_data_operation(selector, NULL_NODE, is_swapped ? swapped : direct);
    return is_swapped ? get_integer_condition(swap_condition(condition)) : result;
}

/* After a subtraction with borrow, Z describes only the high half, so no condition may read it. */
static enum arm_condition compare_pairs(struct selector *selector, struct ir_node comparison)
{
    struct ir_node left = read_node(selector, comparison.operands[0]),
                   right = read_node(selector, comparison.operands[1]);
    enum condition condition = comparison.variant, relation = condition & IF_ORDERED;
    if (left.operands[1] == right.operands[1])
        return compare_words(selector, relation, left.operands[0], right.operands[0]);
    if (relation == IF_EQUAL || relation == IF_NOT_EQUAL) {
        add_comparison(selector, ARM_CMP, left.operands[0], right.operands[0]);
        add_comparison(selector, ARM_CMP, left.operands[1], right.operands[1])->condition = ARM_EQ;
        return get_integer_condition(relation);
    }
    bool is_reversed = relation == IF_GREATER || relation == (IF_LESS | IF_EQUAL);
    if (is_constant_equal(selector->function, right.operands[0], is_reversed ? -1 : 0))
        return compare_words(selector, condition, left.operands[1], right.operands[1]);
    add_comparison(selector, is_reversed ? ARM_RSBS_IP : ARM_CMP, left.operands[0],
                   right.operands[0]);
    add_comparison(selector, is_reversed ? ARM_RSCS_IP : ARM_SBCS_IP, left.operands[1],
                   right.operands[1]);
    return get_integer_condition(is_reversed ? swap_condition(condition) : condition);
}

/* Unordered operands set the flags C and V. */
static enum arm_condition compare_floats(struct selector *selector, struct ir_node comparison)
{
    static const enum arm_condition ordered_conditions[] = {
        [IF_EQUAL] = ARM_EQ,  [IF_GREATER] = ARM_GT,         [IF_GREATER | IF_EQUAL] = ARM_GE,
        [IF_LESS] = ARM_MI,   [IF_LESS | IF_EQUAL] = ARM_LS, [IF_NOT_EQUAL] = ARM_NE,
        [IF_ORDERED] = ARM_VC};
    bool is_inverted = comparison.variant & IF_UNORDERED;
    enum condition condition = comparison.variant ^ (is_inverted ? IF_ALWAYS : 0);
    bool is_zero = is_constant_equal(selector->function, comparison.operands[1], 0);
    add_arm(selector, is_zero ? ARM_VCMP_ZERO : ARM_VCMP, comparison.operation_type, NULL_NODE,
            (node_id[3]){comparison.operands[0], is_zero ? NULL_NODE : comparison.operands[1]});
    add_arm(selector, ARM_VMRS, IR_VOID, NULL_NODE, nullptr);
    /* No condition means less or greater, so `cmpvs r0, r0` makes unordered operands equal. */
    if (condition == IF_NOT_EQUAL)
        add_arm(selector, ARM_CMP, IR_I32, NULL_NODE, nullptr)->condition = ARM_VS;
    return ordered_conditions[condition] ^ is_inverted;
}

static enum arm_condition select_comparison(struct selector *selector, struct ir_node node)
{
    if (node.opcode == IR_FCOMPARE)
        return compare_floats(selector, node);
    if (node.operation_type == IR_I64)
        return compare_pairs(selector, node);
    return compare_words(selector, node.variant, node.operands[0], node.operands[1]);
}

enum arm_condition select_arm_condition(struct selector *selector, node_id id)
{
    if (can_fold_comparison(selector, id))
        return select_comparison(selector, read_node(selector, id));
    test_value(selector, id);
    return ARM_NE;
}

/* `result` is `operation.left` unless the condition holds. */
static void add_conditional(struct selector *selector, enum arm_condition condition, node_id result,
                            struct data_operation operation)
{
    add_arm(selector, operation.opcode, IR_I32, NULL_NODE, nullptr)->condition = condition;
    get_last_instruction(selector)->immediate = (int32_t)operation.right.bits;
    define_value(selector, result, TIE_REQUIRED);
    use_value(selector, operation.left, IN_REGISTER);
    if (operation.right.value)
        use_value(selector, operation.right.value, IN_REGISTER);
    if (operation.right.count)
        use_value(selector, operation.right.count, IN_REGISTER);
}

void select_arm_comparison_value(struct selector *selector, node_id id)
{
    enum arm_condition condition = select_comparison(selector, read_node(selector, id));
    add_conditional(selector, condition, id,
                    (struct data_operation){ARM_MOV_IF,
                                            make_i32(selector->function, 0),
                                            {.bits = encode_arm_immediate(1)}});
}

/* Whether one conditional instruction can replace `initial` with `value`, and so fold `value`. */
static bool match_conditional(const struct selector *selector, node_id initial, node_id value,
                              struct data_operation *operation)
{
    struct ir_node node = read_node(selector, value);
    enum arm_opcode opcode = get_data_opcode(node.opcode);
    if (opcode != ARM_NO_OPCODE && can_fold(selector, value, node.opcode)) {
        *operation = match_data_operation(selector, opcode, node.operands[0], node.operands[1]);
        if (operation->left == initial)
            return true;
    }
    *operation = match_data_operation(selector, ARM_MOV_IF, initial, value);
    return operation->right.bits;
}

void select_arm_conditional_move(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    enum arm_condition condition = select_arm_condition(selector, node.operands[0]);
    struct data_operation operation;
    for (unsigned i = 0; node.type == IR_I32 && i < 2; i++)
        if (match_conditional(selector, node.operands[2 - i], node.operands[1 + i], &operation)) {
            add_conditional(selector, condition ^ i, id, operation);
            return;
        }
    add_instruction(selector, ARM_SELECT, node.type)->condition = condition;
    define_value(selector, id, TIE_PREFERRED);
    use_value(selector, node.operands[2], IN_REGISTER);
    use_value(selector, node.operands[1], IN_REGISTER);
}
