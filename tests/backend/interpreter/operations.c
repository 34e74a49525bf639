/* The instructions that only compute a value, from `add` to `shuffle`. */
#include "tests/backend/interpreter/machine.h"

static struct lane select_lane(struct machine *machine, const struct lane operands[3])
{
    struct type type = get_current_instruction(machine)->descriptor.type;
    struct lane condition = operands[0], first = operands[1], second = operands[2];
    if (condition.is_poison || (condition.undefined && (first.is_poison || second.is_poison)))
        return poison_lane;
    struct lane result = condition.bits ? first : second;
    if (condition.undefined)
        result =
            make_lane(first.bits, first.undefined | second.undefined | (first.bits ^ second.bits),
                      type.scalar);
    if (is_float(type)
        && breaks_promise(machine,
                          find_broken_math_flags(first, type.scalar)
                              | find_broken_math_flags(second, type.scalar)))
        return poison_lane;
    return result;
}

static struct lane reinterpret_lane(const struct machine *machine, uint32_t index)
{
    const struct instruction_descriptor *descriptor = &get_current_instruction(machine)->descriptor;
    unsigned width = get_scalar_bits(descriptor->type.scalar);
    unsigned source_width = get_scalar_bits(descriptor->second.scalar);
    uint64_t bits = 0, undefined = 0;
    for (unsigned shift = 0; shift < width; shift += source_width) {
        uint32_t position = index * width + shift;
        struct lane source = read_operand(machine, 0, position / source_width);
        if (source.is_poison)
            return poison_lane;
        bits |= source.bits >> position % source_width << shift;
        undefined |= source.undefined >> position % source_width << shift;
    }
    return make_lane(bits, undefined, descriptor->type.scalar);
}

/* Of get_lane, set_lane and shuffle. */
static struct lane permute_lane(const struct machine *machine, uint32_t index)
{
    const struct instruction *instruction = get_current_instruction(machine);
    const struct instruction_descriptor *descriptor = &instruction->descriptor;
    bool is_shuffle = descriptor->opcode == OP_shuffle;
    struct lane selector =
        read_operand(machine, is_shuffle ? 2 + index : instruction->operand_count - 1, 0);
    uint32_t chosen = (uint32_t)selector.bits, source_lanes = descriptor->second.lanes;
    if (selector.is_poison || selector.undefined)
        return poison_lane;
    if (is_shuffle)
        return read_operand(machine, chosen / source_lanes, chosen % source_lanes);
    if (chosen >= descriptor->type.lanes)
        return poison_lane;
    if (descriptor->opcode == OP_get_lane)
        return read_operand(machine, 0, chosen);
    return read_operand(machine, chosen == index, index);
}

static struct lane compute_lane(struct machine *machine, uint32_t index)
{
    const struct instruction *instruction = get_current_instruction(machine);
    enum opcode opcode = instruction->descriptor.opcode;
    if (opcode == OP_vector)
        return read_operand(machine, index, 0);
    if (opcode == OP_reinterpret)
        return reinterpret_lane(machine, index);
    if (opcode >= OP_get_lane)
        return permute_lane(machine, index);

    struct lane operands[3] = {};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        operands[i] = read_operand(machine, i, index);
    if (opcode <= OP_compare || (opcode >= OP_truncate && opcode <= OP_sign_extend))
        return compute_integer_lane(machine, operands);
    if (opcode <= OP_from_signed)
        return compute_float_lane(machine, operands);
    if (opcode == OP_select)
        return select_lane(machine, operands);
    /* The bits that freeze chooses stay undefined: no output may depend on them. */
    if (opcode == OP_freeze)
        return operands[0].is_poison ? make_lane(0, UINT64_MAX, instruction->descriptor.type.scalar)
                                     : operands[0];
    expose_pointer(machine, operands[0]); /* from_pointer, to_pointer or opaque */
    operands[0].object = NO_OBJECT;
    return operands[0];
}

void execute_operation(struct machine *machine)
{
    struct lane *result = get_result_lanes(machine);
    uint32_t lane_count = count_lanes(get_result_type(get_current_instruction(machine)));
    for (uint32_t i = 0; i < lane_count; i++)
        result[i] = compute_lane(machine, i);
}
