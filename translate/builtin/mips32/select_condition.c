/* Comparisons, branches and conditional moves. */
#include "translate/builtin/mips32/select.h"

/* True if `value` is not zero, or with no value, if the FPU's condition flag is set. */
struct test {
    node_id value;
    bool is_inverted;
};

static bool is_equality(enum condition condition)
{
    return (condition & IF_ORDERED) == IF_EQUAL || (condition & IF_ORDERED) == IF_NOT_EQUAL;
}

static struct test compare_floats(struct selector *selector, struct ir_node node)
{
    static const enum mips_opcode opcodes[] = {[IF_UNORDERED] = MIPS_C_UN_S,
                                               [IF_EQUAL] = MIPS_C_EQ_S,
                                               [IF_UNORDERED | IF_EQUAL] = MIPS_C_UEQ_S,
                                               [IF_LESS] = MIPS_C_OLT_S,
                                               [IF_UNORDERED | IF_LESS] = MIPS_C_ULT_S,
                                               [IF_LESS | IF_EQUAL] = MIPS_C_OLE_S,
                                               [IF_UNORDERED | IF_LESS | IF_EQUAL] = MIPS_C_ULE_S};
    bool is_inverted = node.variant & IF_GREATER;
    enum mips_opcode opcode = opcodes[node.variant ^ (is_inverted ? IF_ALWAYS : 0)];
    add_instruction(selector, get_float_opcode(opcode, node.operation_type), node.operation_type);
    use_source(selector, node.operands[0]);
    use_source(selector, node.operands[1]);
    return (struct test){NULL_NODE, is_inverted};
}

static struct test compare_for_equality(struct selector *selector, struct ir_node node)
{
    node_id left = node.operands[0], right = node.operands[1];
    int64_t constant;
    bool is_constant = get_constant(selector->function, right, &constant);
    if (!is_constant || !(is_unsigned_16(constant) || is_signed_16(-constant)))
        left = add_register_form(selector, MIPS_XOR, NULL_NODE, left, right);
    else if (constant > 0)
        left = add_immediate_form(selector, MIPS_XORI, NULL_NODE, left, constant);
    else if (constant < 0)
        left = add_immediate_form(selector, MIPS_ADDIU, NULL_NODE, left, -constant);
    return (struct test){left, node.variant & IF_EQUAL};
}

/* The test's value is 0 or 1. It is `result` if that is not null and the test is not inverted. */
static struct test compare_for_order(struct selector *selector, struct ir_node node, node_id result)
{
    enum condition relation = node.variant & IF_ORDERED;
    bool is_signed = node.variant & AS_SIGNED;
    /* x > c is the opposite of x < c + 1, and x > y is y < x. */
    bool splits_above = relation == IF_GREATER || relation == (IF_LESS | IF_EQUAL);
    int64_t constant;
    bool has_immediate = get_constant(selector->function, node.operands[1], &constant)
        && is_signed_16(constant + splits_above) && (is_signed || !splits_above || constant != -1)
        && !(relation == IF_GREATER && !constant);
    bool is_inverted = relation & (has_immediate ? IF_GREATER : IF_EQUAL);
    if (is_inverted)
        result = NULL_NODE;
    if (has_immediate)
        result = add_immediate_form(selector, is_signed ? MIPS_SLTI : MIPS_SLTIU, result,
                                    node.operands[0], constant + splits_above);
    else
        result = add_register_form(selector, is_signed ? MIPS_SLT : MIPS_SLTU, result,
                                   node.operands[splits_above], node.operands[!splits_above]);
    return (struct test){result, is_inverted};
}

/* Returns the condition without its negations, and whether their number is odd. */
static struct test strip_negations(const struct selector *selector, node_id condition)
{
    struct test test = {condition, false};
    for (const struct ir_node *node;
         is_negated_boolean(selector->function, node = get_node(selector->function, test.value));)
        test = (struct test){node->operands[0], !test.is_inverted};
    return test;
}

static struct test select_test(struct selector *selector, node_id condition)
{
    struct test outer = strip_negations(selector, condition);
    struct ir_node node = read_node(selector, outer.value);
    if (!can_fold_comparison(selector, outer.value))
        return outer;
    bool is_shared = node.use_count > 1 || !is_in_same_loop(selector, outer.value);
    struct test test = {outer.value, false};
    if (node.opcode == IR_FCOMPARE)
        test = compare_floats(selector, node);
    else if (is_equality(node.variant)
             && (!is_shared || is_constant_equal(selector->function, node.operands[1], 0)))
        test = compare_for_equality(selector, node);
    else if (!is_shared)
        test = compare_for_order(selector, node, NULL_NODE);
    test.is_inverted ^= outer.is_inverted;
    return test;
}

/* The branch that makes the comparison by itself, or 0. */
static enum mips_opcode get_comparing_branch(const struct selector *selector, struct ir_node node)
{
    static const enum mips_opcode sign_tests[] = {[IF_GREATER] = MIPS_BGTZ,
                                                  [IF_GREATER | IF_EQUAL] = MIPS_BGEZ,
                                                  [IF_LESS] = MIPS_BLTZ,
                                                  [IF_LESS | IF_EQUAL] = MIPS_BLEZ};
    enum condition relation = node.variant & IF_ORDERED;
    int64_t constant;
    if (is_equality(relation))
        return relation == IF_EQUAL ? MIPS_BEQ : MIPS_BNE;
    if (!(node.variant & AS_SIGNED)
        || !get_constant(selector->function, node.operands[1], &constant))
        return 0;
    /* x < 1 is x <= 0, and x > -1 is x >= 0. */
    bool splits_below = relation == IF_LESS || relation == (IF_GREATER | IF_EQUAL);
    if (constant == (splits_below ? 1 : -1))
        return sign_tests[relation ^ IF_EQUAL];
    return constant ? 0 : sign_tests[relation];
}

void select_mips_branch(struct selector *selector, node_id condition)
{
    struct test test = strip_negations(selector, condition);
    struct ir_node node = read_node(selector, test.value);
    enum mips_opcode opcode = node.opcode == IR_COMPARE && can_fold_comparison(selector, test.value)
        ? get_comparing_branch(selector, node)
        : 0;
    node_id left = node.operands[0];
    node_id right = opcode == MIPS_BEQ || opcode == MIPS_BNE ? node.operands[1] : NULL_NODE;
    if (!opcode) {
        test = select_test(selector, condition);
        left = test.value;
        opcode = left ? MIPS_BNE : MIPS_BC1T;
    }
    add_instruction(selector, MACHINE_BRANCH, IR_VOID)->condition =
        (uint8_t)invert_mips_opcode(opcode, test.is_inverted);
    if (left)
        use_source(selector, left);
    if (right)
        use_source(selector, right);
}

static void add_conditional_move(struct selector *selector, node_id result, struct test test,
                                 node_id if_true, node_id if_false)
{
    enum ir_type type = get_type(selector->function, result);
    enum mips_opcode opcode = type == IR_I32 ? MIPS_MOVN
        : type == IR_F32                     ? MIPS_MOVN_S
                                             : MIPS_MOVN_D;
    opcode =
        invert_mips_opcode(opcode + (test.value ? 0 : MIPS_MOVT - MIPS_MOVN), test.is_inverted);
    bool is_true_zero = is_constant_equal(selector->function, if_true, 0);
    if (type == IR_I32 && (is_true_zero || is_constant_equal(selector->function, if_false, 0))) {
        add_tied_form(selector, invert_mips_opcode(opcode, !is_true_zero), result,
                      is_true_zero ? if_false : if_true);
        use_source(selector, is_true_zero ? if_true : if_false);
    } else {
        add_instruction(selector, MIPS_SELECT, type)->condition = (uint8_t)opcode;
        define_value(selector, result, TIE_PREFERRED);
        use_value(selector, if_false, IN_REGISTER);
        use_value(selector, if_true, IN_REGISTER);
    }
    if (test.value)
        use_late(selector, test.value);
}

void select_mips_conditional_move(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    add_conditional_move(selector, id, select_test(selector, node.operands[0]), node.operands[1],
                         node.operands[2]);
}

void select_mips_comparison(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    node_id zero = make_i32(selector->function, 0);
    if (node.opcode == IR_FCOMPARE) {
        node_id one = make_i32(selector->function, 1);
        add_conditional_move(selector, id, compare_floats(selector, node), one, zero);
    } else if (is_equality(node.variant)) {
        struct test test = compare_for_equality(selector, node);
        if (test.is_inverted)
            add_immediate_form(selector, MIPS_SLTIU, id, test.value, 1);
        else
            add_register_form(selector, MIPS_SLTU, id, zero, test.value);
    } else {
        struct test test = compare_for_order(selector, node, id);
        if (test.is_inverted)
            add_immediate_form(selector, MIPS_XORI, id, test.value, 1);
    }
}
