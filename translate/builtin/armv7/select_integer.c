/* Integer arithmetic, with immediates and shifts folded into the last operand. */
#include "translate/builtin/armv7/select.h"

static bool is_shift(enum ir_opcode opcode)
{
    return opcode >= IR_SHL && opcode <= IR_ROTATE_RIGHT;
}

static struct flexible_operand make_shifted_operand(const struct selector *selector,
                                                    struct ir_node shift)
{
    uint32_t type = (uint32_t)(shift.opcode - IR_SHL) << SHIFT_TYPE_POSITION;
    int64_t count;
    if (get_constant(selector->function, shift.operands[1], &count))
        return (struct flexible_operand){shift.operands[0], NULL_NODE,
                                         type | (uint32_t)count << SHIFT_COUNT_POSITION};
    /* Any other shift reads 8 bits of its count, so it needs the mask. */
    node_id count_node = shift.opcode == IR_ROTATE_RIGHT
        ? strip_count_mask(selector, shift.operands[1], IR_I32)
        : shift.operands[1];
    return (struct flexible_operand){shift.operands[0], count_node, type | ARM_SHIFT_BY_REGISTER};
}

static struct flexible_operand match_flexible_operand(const struct selector *selector, node_id id)
{
    const struct ir_node *node = get_node(selector->function, id);
    if (node->opcode == IR_CONSTANT) {
        uint32_t bits = encode_arm_immediate((uint32_t)node->constant);
        return (struct flexible_operand){bits ? NULL_NODE : id, NULL_NODE, bits};
    }
    if (is_shift(node->opcode) && is_in_same_loop(selector, id)
        && (node->use_count == 1
            || (node->block == selector->block
                && read_node(selector, node->operands[1]).opcode == IR_CONSTANT)))
        return make_shifted_operand(selector, *node);
    return (struct flexible_operand){.value = id};
}

/* The opcode that has the same effect with the constant operand replaced by `*constant`. */
static enum arm_opcode get_complementary_opcode(enum arm_opcode opcode, uint32_t *constant)
{
    *constant =
        opcode == ARM_ADD || opcode == ARM_SUB || opcode == ARM_CMP ? -*constant : ~*constant;
    switch (opcode) {
    case ARM_ADD: return ARM_SUB;
    case ARM_SUB: return ARM_ADD;
    case ARM_CMP: return ARM_CMN;
    case ARM_ADC: return ARM_SBC;
    case ARM_SBC: return ARM_ADC;
    case ARM_AND: return ARM_BIC;
    case ARM_MOV_IF: return ARM_MVN_IF;
    default: return ARM_NO_OPCODE;
    }
}

static enum arm_opcode get_reversed_opcode(enum arm_opcode opcode)
{
    switch (opcode) {
    case ARM_ADD:
    case ARM_ADC:
    case ARM_AND:
    case ARM_ORR:
    case ARM_EOR:
    case ARM_TST: return opcode;
    case ARM_SUB: return ARM_RSB;
    case ARM_SBC: return ARM_RSC;
    default: return ARM_NO_OPCODE;
    }
}

struct data_operation match_data_operation(const struct selector *selector, enum arm_opcode opcode,
                                           node_id left, node_id right)
{
    struct data_operation operation = {opcode, left, match_flexible_operand(selector, right)};
    if (operation.right.bits)
        return operation;
    int64_t constant;
    if (get_constant(selector->function, right, &constant)) {
        uint32_t complement = (uint32_t)constant;
        enum arm_opcode complementary = get_complementary_opcode(opcode, &complement);
        uint32_t bits = complementary == ARM_NO_OPCODE ? 0 : encode_arm_immediate(complement);
        if (bits)
            return (struct data_operation){complementary, left, {.bits = bits}};
    }
    if (get_reversed_opcode(opcode) == ARM_NO_OPCODE)
        return operation;
    struct data_operation reversed = {get_reversed_opcode(opcode), right,
                                      match_flexible_operand(selector, left)};
    return reversed.right.bits ? reversed : operation;
}

struct machine_instruction *add_data_operation(struct selector *selector, node_id result,
                                               struct data_operation operation)
{
    struct machine_instruction *instruction =
        add_arm(selector, operation.opcode, IR_I32, result,
                (node_id[3]){operation.left, operation.right.value, operation.right.count});
    instruction->immediate = (int32_t)operation.right.bits;
    return instruction;
}

static void add_matched(struct selector *selector, enum arm_opcode opcode, node_id result,
                        node_id left, node_id right)
{
    add_data_operation(selector, result, match_data_operation(selector, opcode, left, right));
}

enum arm_opcode get_data_opcode(enum ir_opcode opcode)
{
    switch (opcode) {
    case IR_ADD: return ARM_ADD;
    case IR_SUB: return ARM_SUB;
    case IR_AND: return ARM_AND;
    case IR_OR: return ARM_ORR;
    case IR_XOR: return ARM_EOR;
    default: return ARM_NO_OPCODE;
    }
}

static void select_pair_addition(struct selector *selector, node_id id, struct ir_node node)
{
    struct ir_node left = read_node(selector, node.operands[0]),
                   right = read_node(selector, node.operands[1]);
    add_matched(selector, get_data_opcode(node.opcode), id + 1, left.operands[0],
                right.operands[0]);
    if (!read_node(selector, id + 2).is_requested)
        return;
    get_last_instruction(selector)->immediate |= ARM_SETS_FLAGS;
    add_matched(selector, node.opcode == IR_ADD ? ARM_ADC : ARM_SBC, id + 2, left.operands[1],
                right.operands[1]);
}

/* A product by 2^n + 1 or 2^n - 1 is an addition or a subtraction of a shifted operand. */
static bool match_shifted_product(const struct selector *selector, struct ir_node product,
                                  struct data_operation *operation)
{
    int64_t factor;
    if (!get_constant(selector->function, product.operands[1], &factor) || factor < 3)
        return false;
    bool is_sum = is_power_of_two((uint64_t)factor - 1);
    uint64_t power = (uint64_t)(is_sum ? factor - 1 : factor + 1);
    *operation = (struct data_operation){
        is_sum ? ARM_ADD : ARM_RSB,
        product.operands[0],
        {product.operands[0], NULL_NODE, (get_bit_width(power) - 1) << SHIFT_COUNT_POSITION}};
    return is_power_of_two(power);
}

static bool select_multiply_accumulate(struct selector *selector, node_id id, struct ir_node node)
{
    for (unsigned i = node.opcode == IR_SUB; i < 2; i++) {
        struct ir_node product = read_node(selector, node.operands[i]);
        if (can_fold(selector, node.operands[i], IR_MUL)
            && !match_shifted_product(selector, product, &(struct data_operation){})) {
            add_arm(selector, node.opcode == IR_ADD ? ARM_MLA : ARM_MLS, IR_I32, id,
                    (node_id[3]){product.operands[0], product.operands[1], node.operands[!i]});
            return true;
        }
    }
    return false;
}

/* The expansion of an i64 product puts the low half directly before the high one. */
static void select_long_product(struct selector *selector, node_id id, struct ir_node node)
{
    struct ir_node *previous = get_node(selector->function, id - 1);
    bool has_low_half = previous->opcode == IR_MUL && previous->is_requested
        && previous->operands[0] == node.operands[0] && previous->operands[1] == node.operands[1];
    if (has_low_half)
        previous->is_requested = false;
    node_id low = has_low_half ? id - 1 : create_temporary(selector, IR_I32);
    add_arm(selector, node.opcode == IR_UMUL_HIGH ? ARM_UMULL : ARM_SMULL, IR_I32, low, nullptr);
    define_value(selector, id, TIE_NONE);
    use_value(selector, node.operands[0], IN_REGISTER);
    use_value(selector, node.operands[1], IN_REGISTER);
}

static bool select_bit_field(struct selector *selector, node_id id, struct ir_node node)
{
    int64_t mask, position = 0;
    if (!get_constant(selector->function, node.operands[1], &mask)
        || !is_power_of_two((uint64_t)mask + 1) || mask <= 0)
        return false;
    unsigned width = get_bit_width((uint64_t)mask);
    struct ir_node shift = read_node(selector, node.operands[0]);
    bool is_shifted = (shift.opcode == IR_LSHR || shift.opcode == IR_ASHR)
        && is_in_same_loop(selector, node.operands[0])
        && get_constant(selector->function, shift.operands[1], &position) && position + width <= 32;
    if (!is_shifted && width <= 8)
        return false;
    add_arm(selector, ARM_UBFX, IR_I32, id,
            (node_id[3]){is_shifted ? shift.operands[0] : node.operands[0]})
        ->immediate = (int32_t)((width - 1) << 16
                                | (is_shifted ? (unsigned)position << SHIFT_COUNT_POSITION : 0));
    return true;
}

static bool select_bit_clear(struct selector *selector, node_id id, struct ir_node node)
{
    for (unsigned i = 0; i < 2; i++) {
        struct ir_node inverse = read_node(selector, node.operands[i]);
        if (can_fold(selector, node.operands[i], IR_XOR)
            && is_constant_equal(selector->function, inverse.operands[1], -1)) {
            add_matched(selector, ARM_BIC, id, node.operands[!i], inverse.operands[0]);
            return true;
        }
    }
    return false;
}

static bool select_signed_load(struct selector *selector, node_id id, struct ir_node node)
{
    bool is_byte = node.opcode == IR_SIGN_EXTEND_8;
    if (!can_fold_load(selector, node.operands[0])
        || get_access_size(get_node(selector->function, node.operands[0])) != (is_byte ? 1 : 2))
        return false;
    add_arm_access(selector, is_byte ? ARM_LDRSB : ARM_LDRSH, id, node.operands[0]);
    return true;
}

/* Returns whether the node matched a pattern that is better than its general instruction. */
static bool select_pattern(struct selector *selector, node_id id, struct ir_node node)
{
    struct data_operation operation;
    switch (node.opcode) {
    case IR_ADD:
    case IR_SUB: return select_multiply_accumulate(selector, id, node);
    case IR_AND:
        return select_bit_field(selector, id, node) || select_bit_clear(selector, id, node);
    case IR_SIGN_EXTEND_8:
    case IR_SIGN_EXTEND_16: return select_signed_load(selector, id, node);
    case IR_MUL:
        if (!match_shifted_product(selector, node, &operation))
            return false;
        add_data_operation(selector, id, operation);
        return true;
    case IR_XOR:
        if (!is_constant_equal(selector->function, node.operands[1], -1))
            return false;
        add_matched(selector, ARM_MVN, id, NULL_NODE, node.operands[0]);
        return true;
    default: return false;
    }
}

void select_arm_integer(struct selector *selector, node_id id)
{
    static const enum arm_opcode opcodes[IR_OPCODE_COUNT] = {[IR_MUL] = ARM_MUL,
                                                             [IR_UDIV] = ARM_UDIV,
                                                             [IR_SDIV] = ARM_SDIV,
                                                             [IR_SADD_SATURATE] = ARM_QADD,
                                                             [IR_SSUB_SATURATE] = ARM_QSUB,
                                                             [IR_LEADING_ZEROS] = ARM_CLZ,
                                                             [IR_SWAP_BYTES] = ARM_REV,
                                                             [IR_REVERSE_BITS] = ARM_RBIT,
                                                             [IR_SIGN_EXTEND_8] = ARM_SXTB,
                                                             [IR_SIGN_EXTEND_16] = ARM_SXTH,
                                                             [IR_THREAD_POINTER] =
                                                                 ARM_READ_THREAD_POINTER};
    struct ir_node node = read_node(selector, id);
    if (node.type == IR_I64)
        select_pair_addition(selector, id, node);
    else if (select_pattern(selector, id, node))
        return;
    else if (opcodes[node.opcode])
        add_arm(selector, opcodes[node.opcode], IR_I32, id, node.operands);
    else if (node.opcode == IR_UMUL_HIGH || node.opcode == IR_SMUL_HIGH)
        select_long_product(selector, id, node);
    else if (is_shift(node.opcode))
        add_data_operation(
            selector, id,
            (struct data_operation){ARM_MOV, NULL_NODE, make_shifted_operand(selector, node)});
    else
        add_matched(selector, get_data_opcode(node.opcode), id, node.operands[0], node.operands[1]);
}
