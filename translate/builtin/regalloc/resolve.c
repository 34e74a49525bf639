/* Writes each operand's register, and the moves before each instruction: first those between
 * pieces and from the previous instruction's fixed results, then those that its operands need. */
#include "support/base/containers.h"
#include "translate/builtin/regalloc/allocator.h"

static enum ir_type get_interval_type(const struct allocator *allocator,
                                      const struct machine_operand *operand)
{
    return allocator->intervals[get_interval_index(allocator, operand)].type;
}

static struct value_location locate_operand(struct allocator *allocator,
                                            const struct machine_operand *operand,
                                            uint32_t instruction)
{
    uint32_t interval = get_interval_index(allocator, operand);
    physical_register reg =
        find_register(allocator, interval, get_operand_position(operand, instruction));
    if (reg != NO_REGISTER)
        return make_register_location(reg);
    return allocator->function->homes[operand->value] = get_home(allocator, interval);
}

static void move_operand(struct move_scheduler *scheduler, const struct machine_operand *operand,
                         struct value_location destination, struct value_location source)
{
    enum ir_type type = get_interval_type(scheduler->allocator, operand);
    add_transfer(scheduler, (struct transfer){destination, source, type, type, 0});
}

static void add_fixed_results(struct move_scheduler *scheduler, uint32_t index)
{
    struct allocator *allocator = scheduler->allocator;
    const struct machine_instruction *instruction = &allocator->function->instructions[index];
    const struct machine_operand *operands = get_machine_operands(allocator->function, instruction);
    for (uint32_t i = 0; instruction->clobbers && i < instruction->operand_count; i++)
        if (operands[i].role == ROLE_DEFINITION && operands[i].constraint == IN_FIXED_REGISTER)
            move_operand(scheduler, &operands[i], locate_operand(allocator, &operands[i], index),
                         make_register_location(operands[i].reg));
}

static void resolve_copy(struct move_scheduler *scheduler, uint32_t index)
{
    struct allocator *allocator = scheduler->allocator;
    const struct machine_instruction *instruction = &allocator->function->instructions[index];
    const struct machine_operand *operands = get_machine_operands(allocator->function, instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i += 2) {
        if (get_interval_index(allocator, &operands[i])
            == get_interval_index(allocator, &operands[i + 1]))
            continue;
        struct value_location destination = locate_operand(allocator, &operands[i], index);
        add_transfer(scheduler,
                     (struct transfer){destination,
                                       locate_operand(allocator, &operands[i + 1], index),
                                       get_interval_type(allocator, &operands[i]),
                                       get_interval_type(allocator, &operands[i + 1]), 0});
    }
}

static void resolve_operands(struct move_scheduler *scheduler, uint32_t index)
{
    struct allocator *allocator = scheduler->allocator;
    const struct machine_function *function = allocator->function;
    const struct machine_instruction *instruction = &function->instructions[index];
    struct machine_operand *operands = get_machine_operands(function, instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        struct machine_operand *operand = &operands[i];
        if (operand->constraint == IN_FIXED_REGISTER && operand->role == ROLE_DEFINITION)
            continue;
        struct value_location location = locate_operand(allocator, operand, index);
        if (operand->constraint == IN_FIXED_REGISTER)
            move_operand(scheduler, operand, make_register_location(operand->reg), location);
        else if (location.kind == LOCATION_REGISTER)
            operand->reg = (physical_register)location.index;
    }
    if (!instruction->operand_count || operands->tie < TIE_REQUIRED)
        return;
    if (operands->tie == TIE_COMMUTATIVE && operands[2].reg == operands[0].reg) {
        struct machine_operand first = operands[1];
        operands[1] = operands[2];
        operands[2] = first;
    }
    move_operand(scheduler, &operands[1], make_register_location(operands[0].reg),
                 get_operand_location(function, &operands[1]));
    operands[1].reg = operands[0].reg;
}

static void add_transitions(struct move_scheduler *scheduler, const struct transitions *transitions,
                            uint32_t position)
{
    for (uint32_t i = transitions->first_transfers[position]; i; i = transitions->transfers[i].next)
        add_transfer(scheduler, transitions->transfers[i]);
}

void resolve_locations(struct allocator *allocator)
{
    struct machine_function *function = allocator->function;
    function->homes =
        NEW_ARRAY(allocator->arena, struct value_location, arrlenu(allocator->ir->nodes));
    function->first_moves = NEW_ARRAY(allocator->arena, uint32_t, allocator->instruction_count + 1);
    CLEAR_ARRAY(function->moves);
    struct transitions transitions = find_transitions(allocator);
    struct move_scheduler scheduler = {.allocator = allocator};
    for (uint32_t i = 1; i < allocator->instruction_count; i++) {
        add_fixed_results(&scheduler, i - 1);
        add_transitions(&scheduler, &transitions, 2 * i);
        schedule_transfers(&scheduler, 2 * i);

        bool is_copy = function->instructions[i].opcode == MACHINE_COPY;
        add_transitions(&scheduler, &transitions, 2 * i + 1);
        (is_copy ? resolve_copy : resolve_operands)(&scheduler, i);
        schedule_transfers(&scheduler, 2 * i + is_copy);
        function->first_moves[i + 1] = (uint32_t)arrlenu(function->moves);
    }
    arrfree(transitions.transfers);
    arrfree(scheduler.transfers);
    arrfree(scheduler.locations);
    arrfree(scheduler.ready);
}
