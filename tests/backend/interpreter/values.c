/* The operands, result and promises of the current instruction. */
#include "tests/backend/interpreter/machine.h"

struct lane make_lane(uint64_t bits, uint64_t undefined, enum scalar scalar)
{
    uint64_t mask = get_scalar_mask(scalar);
    return (struct lane){.bits = bits & ~undefined & mask, .undefined = undefined & mask};
}

struct instruction *get_current_instruction(const struct machine *machine)
{
    return &machine->frame->body->instructions[machine->frame->instruction];
}

struct lane *get_result_lanes(const struct machine *machine)
{
    const struct frame *frame = machine->frame;
    uint32_t value = frame->layout->result_values[frame->instruction];
    frame->definition_steps[value] = machine->step;
    return &frame->lanes[frame->layout->first_lanes[value]];
}

struct lane evaluate_operand(const struct machine *machine, struct operand operand,
                             enum scalar scalar, uint32_t lane)
{
    const struct frame *frame = machine->frame;
    switch (operand.kind) {
    case OPERAND_VALUE: return frame->lanes[frame->layout->first_lanes[operand.index] + lane];
    case OPERAND_CONSTANT: return make_lane((uint64_t)operand.addend, 0, scalar);
    case OPERAND_UNDEFINED: return make_lane(0, UINT64_MAX, scalar);
    default:
        struct lane address = get_address_lane(machine, operand);
        return scalar == SCALAR_PTR ? address : make_lane(address.bits, 0, scalar);
    }
}

struct lane read_operand(const struct machine *machine, uint32_t position, uint32_t lane)
{
    const struct instruction *instruction = get_current_instruction(machine);
    struct type type = get_operand_type(machine->module, instruction, position);
    return evaluate_operand(machine, get_operands(machine->frame->body, instruction)[position],
                            type.scalar, type.lanes ? lane : 0);
}

uint64_t require_defined(struct machine *machine, struct lane lane, const char *role)
{
    if (lane.is_poison || lane.undefined)
        stop_run(machine, RUN_UNDEFINED, "%s %s", role,
                 lane.is_poison ? "is poison" : "has undefined bits");
    return lane.bits;
}

bool breaks_promise(struct machine *machine, enum instruction_flag broken)
{
    struct instruction_descriptor *descriptor = &get_current_instruction(machine)->descriptor;
    if (machine->options.clears_broken_flags)
        descriptor->flags &= ~broken;
    return descriptor->flags & broken;
}
