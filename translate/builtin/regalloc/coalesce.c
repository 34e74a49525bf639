/* Merges the intervals of a copy or a tie where they do not overlap: copies first, the most
 * frequent first. */
#include "support/base/containers.h"
#include "translate/builtin/regalloc/allocator.h"

enum { FREQUENCY_CLASSES = 33 };

struct coalescer {
    struct allocator *allocator;
    /* Where calls return twice. A value that is live there keeps its own stack slot, since the
     * second return needs it after its last use. */
    struct position_set second_returns;
};

static uint32_t find_representative(struct live_interval *intervals, uint32_t index)
{
    while (intervals[index].representative != index)
        index = intervals[index].representative =
            intervals[intervals[index].representative].representative;
    return index;
}

static struct live_interval *get_merged(const struct allocator *allocator,
                                        const struct machine_operand *operand)
{
    return &allocator->intervals[find_representative(allocator->intervals,
                                                     get_interval_index(allocator, operand))];
}

static bool can_merge(const struct coalescer *state, const struct live_interval *interval)
{
    return is_tracked(interval) && !interval->constant
        && !(state->second_returns.count
             && sets_overlap(&state->second_returns, &interval->positions));
}

/* Returns whether they are one interval now. */
static bool merge_intervals(struct coalescer *state, struct live_interval *first,
                            struct live_interval *second)
{
    struct allocator *allocator = state->allocator;
    if (first == second)
        return true;
    if (first->positions.count < second->positions.count)
        return merge_intervals(state, second, first);
    allocator->remaining_work -= second->positions.count;
    if (allocator->remaining_work < 0 || !can_merge(state, first) || !can_merge(state, second)
        || sets_overlap(&first->positions, &second->positions))
        return false;
    enum { MOVES_PER_WORK = 16 };
    allocator->remaining_work -=
        unite_sets(allocator->arena, &first->positions, &second->positions) / MOVES_PER_WORK;
    if (get_type_size(second->type) > get_type_size(first->type))
        first->type = second->type;
    second->representative = first->representative;
    return true;
}

static void coalesce_instruction(struct coalescer *state,
                                 const struct machine_instruction *instruction)
{
    const struct allocator *allocator = state->allocator;
    const struct machine_operand *operands = get_machine_operands(allocator->function, instruction);
    if (instruction->opcode == MACHINE_COPY) {
        for (uint32_t i = 0; i < instruction->operand_count; i += 2)
            merge_intervals(state, get_merged(allocator, &operands[i]),
                            get_merged(allocator, &operands[i + 1]));
        return;
    }
    struct live_interval *result = get_merged(allocator, operands);
    struct live_interval *second = instruction->operand_count > 2 && operands[2].partner
        ? get_merged(allocator, &operands[2])
        : nullptr;
    if (result != second && !merge_intervals(state, result, get_merged(allocator, &operands[1]))
        && second)
        merge_intervals(state, result, second);
}

void coalesce_intervals(struct allocator *allocator)
{
    const struct machine_function *function = allocator->function;
    /* Lists of instructions by priority. Instruction 0 is a label, so it ends a list. */
    uint32_t heads[2 * FREQUENCY_CLASSES] = {};
    uint32_t *next = NEW_ARRAY(allocator->arena, uint32_t, allocator->instruction_count);
    for (uint32_t i = allocator->instruction_count; --i > 0;) {
        const struct machine_instruction *instruction = &function->instructions[i];
        if (instruction->opcode == MACHINE_CALL && instruction->variant == CALL_RETURNS_TWICE)
            add_positions(&allocator->builder, 2 * i + 1, 2 * i + 2);
        if (!instruction->operand_count || !get_machine_operands(function, instruction)->partner)
            continue;
        uint32_t *head = &heads[get_bit_width(get_block_at(allocator, 2 * i)->frequency)
                                + (instruction->opcode == MACHINE_COPY ? FREQUENCY_CLASSES : 0)];
        next[i] = *head;
        *head = i;
    }
    struct coalescer state = {allocator, finish_set(&allocator->builder, nullptr)};
    for (size_t priority = COUNT_OF(heads); priority-- > 0;)
        for (uint32_t i = heads[priority]; i; i = next[i])
            coalesce_instruction(&state, &function->instructions[i]);

    for (size_t node = 1; node < arrlenu(allocator->ir->nodes); node++)
        allocator->interval_by_node[node] =
            find_representative(allocator->intervals, allocator->interval_by_node[node]);
}
