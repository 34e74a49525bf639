/* The walk over the nodes, and the operations that every target selects alike. */
#include "support/base/containers.h"
#include "translate/builtin/select/hoisting.h"

static void reverse_instructions(struct machine_function *output, size_t first)
{
    for (size_t end = arrlenu(output->instructions); first + 1 < end; first++, end--) {
        struct machine_instruction saved = output->instructions[first];
        output->instructions[first] = output->instructions[end - 1];
        output->instructions[end - 1] = saved;
    }
}

static void select_jump(struct selector *selector, struct ir_node jump)
{
    const struct ir_function *function = selector->function;
    const struct ir_block *target = &function->blocks[get_successor(function, selector->block, 0)];
    bool has_copy = false;
    for (uint32_t i = 0; i < target->phi_count; i++) {
        node_id phi = function->phis[target->first_phi + i];
        if (!get_node(function, phi)->use_count)
            continue;
        if (!has_copy)
            add_instruction(selector, MACHINE_COPY, IR_VOID);
        has_copy = true;
        define_value(selector, phi, TIE_NONE);
        use_value(selector, function->arguments[jump.first_argument + i].value, IN_ANY_LOCATION);
    }
    add_instruction(selector, MACHINE_JUMP, IR_VOID);
}

/* An entry, a call or a return. */
static void select_transfer(struct selector *selector, node_id id, enum machine_opcode opcode)
{
    const struct ir_function *function = selector->function;
    const struct register_file *registers = &function->target->registers;
    struct ir_node node = read_node(selector, id);
    struct machine_instruction *instruction = add_instruction(selector, opcode, IR_VOID);
    instruction->symbol = node.callee;
    instruction->variant = node.variant;
    if (opcode == MACHINE_CALL)
        instruction->clobbers = get_low_mask(registers->count) & ~registers->callee_saved;
    for (node_id result = id + 1; result < function->blocks[selector->block].end_node
         && get_node(function, result)->opcode == IR_RESULT;
         result++)
        if (get_node(function, result)->is_requested)
            define_fixed(selector, result, get_node(function, result)->variant);
    for (uint32_t i = 0; i < node.argument_count; i++) {
        struct ir_argument argument = function->arguments[node.first_argument + i];
        use_fixed(selector, argument.value, argument.reg);
    }
}

static void select_node(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    switch (node.opcode) {
    case IR_RESULT: get_node(selector->function, node.operands[0])->is_requested = true; break;
    case IR_BARRIER: break;
    case IR_ENTRY: select_transfer(selector, id, MACHINE_ENTRY); break;
    case IR_CALL: select_transfer(selector, id, MACHINE_CALL); break;
    case IR_TAIL_CALL: select_transfer(selector, id, MACHINE_TAIL_CALL); break;
    case IR_RETURN: select_transfer(selector, id, MACHINE_RETURN); break;
    case IR_JUMP: select_jump(selector, node); break;
    case IR_TRAP: add_instruction(selector, MACHINE_TRAP, IR_VOID); break;
    case IR_GET_STACK:
        add_instruction(selector, MACHINE_GET_STACK, IR_I32)->symbol = node.operands[0];
        define_value(selector, id, TIE_NONE);
        break;
    case IR_SET_STACK:
    case IR_JUMP_INDIRECT:
        add_instruction(selector,
                        node.opcode == IR_SET_STACK ? MACHINE_SET_STACK : MACHINE_JUMP_INDIRECT,
                        IR_I32);
        use_value(selector, node.operands[0], IN_REGISTER);
        break;
    default: selector->function->target->select_node(selector, id);
    }
}

/* Appends the block's instructions in reverse. */
static void select_block(struct selector *selector)
{
    const struct ir_function *function = selector->function;
    struct machine_function *output = selector->output;
    const struct ir_block *block = &function->blocks[selector->block];
    selector->barrier = block->end_node;
    for (node_id id = block->end_node; id-- > block->first_node;) {
        const struct ir_node *node = get_node(function, id);
        if (has_property(node, IS_FLOATING) || (!node->is_requested && !has_effect(node)))
            continue;
        while (selector->barrier >= id
               || (selector->barrier >= block->first_node
                   && !has_effect(get_node(function, selector->barrier))))
            selector->barrier--;
        size_t first = arrlenu(output->instructions);
        selector->location = node->location;
        if (id + 1 == block->end_node)
            define_hoisted_constants(selector);
        select_node(selector, id);
        reverse_instructions(output, first);
    }
    add_instruction(selector, MACHINE_LABEL, IR_VOID);
}

/* The allocator's moves for tied and fixed operands come before the instruction, and must not
 * overwrite its other operands. */
static void complete_constraints(struct machine_function *output,
                                 const struct machine_instruction *instruction)
{
    struct machine_operand *operands = get_machine_operands(output, instruction);
    uint32_t count = instruction->operand_count;
    if (instruction->opcode == MACHINE_COPY) {
        for (uint32_t i = 0; i < count; i++)
            operands[i].partner = i % 2 ? -1 : 1;
        return;
    }
    if (!count)
        return;
    enum operand_tie tie = operands[0].tie;
    uint32_t last_tied = tie == TIE_NONE ? 0 : tie == TIE_REQUIRED || count == 2 ? 1 : 2;
    operands[0].partner = tie != TIE_NONE;
    for (uint32_t i = 1; i <= last_tied; i++)
        operands[i].partner = (int8_t)-i;
    if (tie < TIE_REQUIRED && !instruction->clobbers)
        return;
    for (uint32_t i = 0; i < count; i++)
        if (operands[i].role == ROLE_USE && operands[i].constraint != IN_FIXED_REGISTER
            && !operands[i].partner)
            operands[i].role = ROLE_LATE_USE;
}

void select_instructions(struct machine_function *output)
{
    struct ir_function *function = output->ir;
    struct selector selector = {.output = output,
                                .function = function,
                                .hoisted = NEW_ARRAY(&function->arena, struct hoisted_constant *,
                                                     arrlenu(function->blocks))};
    CLEAR_ARRAY(output->instructions);
    CLEAR_ARRAY(output->operands);
    arrsetcap(output->operands, 1);
    for (uint32_t i = function->reachable_count; i-- > 0;) {
        selector.block = function->order[i];
        select_block(&selector);
    }
    reverse_instructions(output, 0);

    uint32_t label_count = 0;
    struct ir_block *block = nullptr;
    for (uint32_t i = 0; i < arrlenu(output->instructions); i++) {
        if (!block || output->instructions[i].opcode == MACHINE_LABEL) {
            block = &function->blocks[function->order[label_count++]];
            block->first_instruction = i;
        }
        block->end_instruction = i + 1;
        complete_constraints(output, &output->instructions[i]);
    }
}
