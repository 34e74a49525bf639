/* Adding instructions and their operands, and the tests for folding. */
#include "support/base/containers.h"
#include "translate/builtin/select/hoisting.h"

struct machine_instruction *add_instruction(struct selector *selector, uint16_t opcode,
                                            enum ir_type type)
{
    struct machine_function *output = selector->output;
    arrput(output->instructions,
           ((struct machine_instruction){.opcode = opcode,
                                         .type = type,
                                         .first_operand = (uint32_t)arrlenu(output->operands),
                                         .location = selector->location}));
    return get_last_instruction(selector);
}

struct machine_instruction *get_last_instruction(const struct selector *selector)
{
    return &arrlast(selector->output->instructions);
}

node_id create_temporary(struct selector *selector, enum ir_type type)
{
    return append_node(selector->function, (struct ir_node){.opcode = IR_TEMPORARY, .type = type});
}

static void add_operand(struct selector *selector, struct machine_operand operand)
{
    arrput(selector->output->operands, operand);
    struct machine_instruction *instruction = get_last_instruction(selector);
    instruction->operand_count++;
    if (operand.constraint == IN_FIXED_REGISTER)
        instruction->clobbers |= get_register_bit(operand.reg);
}

void define_value(struct selector *selector, node_id value, enum operand_tie tie)
{
    bool is_copy = get_last_instruction(selector)->opcode == MACHINE_COPY;
    add_operand(selector,
                (struct machine_operand){value, ROLE_DEFINITION,
                                         is_copy ? IN_ANY_LOCATION : IN_REGISTER, tie, 0,
                                         NO_REGISTER});
}

void define_fixed(struct selector *selector, node_id value, physical_register reg)
{
    add_operand(
        selector,
        (struct machine_operand){value, ROLE_DEFINITION, IN_FIXED_REGISTER, TIE_NONE, 0, reg});
}

void add_scratch_register(struct selector *selector, enum ir_type type)
{
    add_operand(selector,
                (struct machine_operand){create_temporary(selector, type), ROLE_TEMPORARY,
                                         IN_REGISTER, TIE_NONE, 0, NO_REGISTER});
}

/* A truncation, and an extension of a value whose upper half is zero, are the same register. */
static void add_use(struct selector *selector, struct machine_operand operand)
{
    struct ir_function *function = selector->function;
    for (;;) {
        const struct ir_node *node = get_node(function, operand.value);
        if (node->opcode == IR_ZERO_EXTEND && !get_node(function, node->operands[0])->is_dirty) {
            /* Its stack slot would be too short. */
            if (operand.constraint == IN_REGISTER_OR_MEMORY)
                operand.constraint = IN_REGISTER;
        } else if (node->opcode != IR_TRUNCATE) {
            break;
        }
        operand.value = node->operands[0];
    }
    if (is_rematerializable(get_node(function, operand.value))
        && operand.constraint <= IN_REGISTER_OR_MEMORY)
        operand.value = hoist_constant(selector, operand.value);
    get_node(function, operand.value)->is_requested = true;
    add_operand(selector, operand);
}

void use_value(struct selector *selector, node_id value, enum operand_constraint constraint)
{
    const struct machine_instruction *instruction = get_last_instruction(selector);
    if (instruction->operand_count == 1 && arrlast(selector->output->operands).tie == TIE_REQUIRED)
        constraint = IN_ANY_LOCATION;
    add_use(selector,
            (struct machine_operand){value, ROLE_USE, constraint, TIE_NONE, 0, NO_REGISTER});
}

void use_late(struct selector *selector, node_id value)
{
    add_use(selector,
            (struct machine_operand){value, ROLE_LATE_USE, IN_REGISTER, TIE_NONE, 0, NO_REGISTER});
}

void use_fixed(struct selector *selector, node_id value, physical_register reg)
{
    add_use(selector,
            (struct machine_operand){value, ROLE_USE, IN_FIXED_REGISTER, TIE_NONE, 0, reg});
}

void add_copy(struct selector *selector, node_id destination, node_id source)
{
    add_instruction(selector, MACHINE_COPY, IR_VOID);
    define_value(selector, destination, TIE_NONE);
    use_value(selector, source, IN_ANY_LOCATION);
}

bool is_in_same_loop(const struct selector *selector, node_id id)
{
    const struct ir_block *blocks = selector->function->blocks;
    return blocks[get_node(selector->function, id)->block].loop == blocks[selector->block].loop;
}

bool can_fold(const struct selector *selector, node_id id, enum ir_opcode opcode)
{
    const struct ir_node *node = get_node(selector->function, id);
    return node->opcode == opcode && node->use_count == 1 && is_in_same_loop(selector, id);
}

bool can_fold_into_address(const struct selector *selector, node_id id, enum ir_opcode opcode)
{
    const struct ir_function *function = selector->function;
    const struct ir_node *node = get_node(function, id);
    if (node->opcode != opcode)
        return false;
    if (opcode == IR_SHL)
        return is_in_same_loop(selector, id);
    if (node->has_value_use && node->use_count > 1)
        return false;
    /* One register replaces another; two would be live in place of one. */
    return is_rematerializable(get_node(function, node->operands[1]))
        || get_node(function, node->operands[0])->opcode == IR_FRAME_ADDRESS
        || node->block == selector->block
        || (node->use_count <= 2 && is_in_same_loop(selector, id));
}

bool can_fold_load(const struct selector *selector, node_id id)
{
    const struct ir_node *node = get_node(selector->function, id);
    return node->opcode == IR_LOAD && node->use_count == 1 && node->block == selector->block
        && id > selector->barrier;
}

bool can_fold_comparison(const struct selector *selector, node_id id)
{
    const struct ir_node *node = get_node(selector->function, id);
    if (node->opcode != IR_COMPARE && node->opcode != IR_FCOMPARE)
        return false;
    if (node->block == selector->block)
        return true;
    return get_node(selector->function, node->operands[1])->opcode == IR_CONSTANT
        && (node->opcode == IR_COMPARE || is_in_same_loop(selector, id));
}

node_id strip_count_mask(const struct selector *selector, node_id count, enum ir_type type)
{
    const struct ir_function *function = selector->function;
    const struct ir_node *node = get_node(function, count);
    if (node->opcode == IR_TRUNCATE)
        node = get_node(function, node->operands[0]);
    int64_t mask;
    return node->opcode == IR_AND && get_constant(function, node->operands[1], &mask)
            && !(~mask & (get_type_bits(type) - 1))
        ? node->operands[0]
        : count;
}
