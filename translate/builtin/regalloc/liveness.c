/* Each value's occurrences, and its live positions, found by walking back from its uses. */
#include "support/base/containers.h"
#include "translate/builtin/regalloc/allocator.h"

void create_intervals(struct allocator *allocator)
{
    const struct machine_function *function = allocator->function;
    uint32_t node_count = (uint32_t)arrlenu(allocator->ir->nodes), count = 1;
    allocator->interval_by_node = NEW_ARRAY(allocator->arena, uint32_t, node_count);
    for (uint32_t i = 0; i < allocator->instruction_count; i++) {
        const struct machine_instruction *instruction = &function->instructions[i];
        for (uint32_t j = 0; j < instruction->operand_count; j++) {
            uint32_t *index =
                &allocator->interval_by_node[get_machine_operands(function, instruction)[j].value];
            if (!*index)
                *index = count++;
        }
    }
    allocator->interval_count = count;
    allocator->intervals = NEW_ARRAY(allocator->arena, struct live_interval, count);
    allocator->occurrences =
        NEW_ARRAY(allocator->arena, struct occurrence, arrlenu(function->operands));
    for (node_id id = 1; id < node_count; id++) {
        uint32_t index = allocator->interval_by_node[id];
        const struct ir_node *node = get_node(allocator->ir, id);
        if (!index)
            continue;
        struct live_interval *interval = &allocator->intervals[index];
        *interval =
            (struct live_interval){.representative = index, .type = node->type, .reg = NO_REGISTER};
        if (is_rematerializable(node) || node->opcode == IR_HOISTED)
            interval->constant = node->opcode == IR_HOISTED ? node->operands[0] : id;
    }
}

static void add_occurrence(struct allocator *allocator, uint32_t instruction, uint32_t index,
                           bool is_coalesced)
{
    const struct machine_operand *operand = &allocator->function->operands[index];
    uint32_t interval_index = get_interval_index(allocator, operand);
    struct live_interval *interval = &allocator->intervals[interval_index];
    if (is_coalesced && operand->constraint >= IN_FIXED_REGISTER) {
        bool is_identity = allocator->function->instructions[instruction].opcode == MACHINE_COPY
            && get_interval_index(allocator, operand + operand->partner) == interval_index;
        if (interval->constant || is_identity)
            return;
    }
    uint32_t position = get_operand_position(operand, instruction);
    struct occurrence *occurrence =
        &allocator->occurrences[interval->first_occurrence + interval->occurrence_count];
    if (interval->occurrence_count && occurrence[-1].position == position) {
        occurrence--;
    } else {
        *occurrence = (struct occurrence){.position = position, .operand = index};
        interval->occurrence_count++;
    }
    if (operand->constraint == IN_FIXED_REGISTER)
        occurrence->operand = index;
    occurrence->is_definition |= operand->role >= ROLE_DEFINITION;
    occurrence->is_use |= operand->role < ROLE_DEFINITION;
    occurrence->is_late |= operand->role == ROLE_LATE_USE || operand->role == ROLE_TEMPORARY;
    occurrence->needs_register |= operand->constraint == IN_REGISTER;
}

void collect_occurrences(struct allocator *allocator, bool is_coalesced)
{
    const struct machine_function *function = allocator->function;
    for (uint32_t i = 1; i < allocator->interval_count; i++)
        allocator->intervals[i].occurrence_count = 0;
    for (size_t i = 0; i < arrlenu(function->operands); i++)
        allocator->intervals[get_interval_index(allocator, &function->operands[i])]
            .occurrence_count++;
    for (uint32_t i = 1, total = 0; i < allocator->interval_count; i++) {
        allocator->intervals[i].first_occurrence = total;
        total += allocator->intervals[i].occurrence_count;
        allocator->intervals[i].occurrence_count = 0;
    }
    for (uint32_t i = 0; i < allocator->instruction_count; i++) {
        uint32_t first = function->instructions[i].first_operand;
        uint32_t end = first + function->instructions[i].operand_count;
        for (uint32_t j = first; j < end; j++)
            if (function->operands[j].role != ROLE_DEFINITION)
                add_occurrence(allocator, i, j, is_coalesced);
        for (uint32_t j = first; j < end; j++)
            if (function->operands[j].role == ROLE_DEFINITION)
                add_occurrence(allocator, i, j, is_coalesced);
    }
}

/* A field that names an interval says that the fact holds for that interval. */
struct block_liveness {
    uint32_t live_in, live_out, defined;
    uint32_t last_definition; /* A position. */
};

struct liveness_search {
    struct allocator *allocator;
    struct block_liveness *blocks;
    block_id *pending;
    uint32_t pending_count, interval;
    int64_t allowance;
};

static void add_live_range(struct liveness_search *search, uint32_t start, uint32_t end)
{
    enum { WORK_PER_CHUNK = 4 };
    search->allowance -= 1 + WORK_PER_CHUNK * ((end - start) / CHUNK_BITS);
    if (search->allowance >= 0)
        add_positions(&search->allocator->builder, start, end);
}

/* Returns the block's first position. */
static uint32_t mark_live_in(struct liveness_search *search, block_id block)
{
    if (search->blocks[block].live_in != search->interval) {
        search->blocks[block].live_in = search->interval;
        search->pending[search->pending_count++] = block;
    }
    return 2 * search->allocator->ir->blocks[block].first_instruction;
}

static void find_live_positions(struct liveness_search *search)
{
    const struct allocator *allocator = search->allocator;
    const struct live_interval *interval = &allocator->intervals[search->interval];
    block_id block = NO_BLOCK;
    uint32_t start = 0;
    for (uint32_t i = 0; i < interval->occurrence_count; i++) {
        const struct occurrence *occurrence =
            &allocator->occurrences[interval->first_occurrence + i];
        bool is_first_in_block = block != allocator->blocks[occurrence->position / 2];
        block = allocator->blocks[occurrence->position / 2];
        if (occurrence->is_definition) {
            search->blocks[block].defined = search->interval;
            start = search->blocks[block].last_definition = occurrence->position;
        } else if (is_first_in_block) {
            start = mark_live_in(search, block);
        }
        add_live_range(search, start, get_occurrence_end(occurrence));
        start = occurrence->position;
    }
    while (search->pending_count && search->allowance >= 0) {
        block = search->pending[--search->pending_count];
        FOR_EACH_PREDECESSOR (source, allocator->ir, block) {
            struct block_liveness *state = &search->blocks[*source];
            if (--search->allowance < 0)
                break;
            if (state->live_out == search->interval)
                continue;
            state->live_out = search->interval;
            add_live_range(search,
                           state->defined == search->interval ? state->last_definition
                                                              : mark_live_in(search, *source),
                           2 * allocator->ir->blocks[*source].end_instruction);
        }
    }
    search->pending_count = 0;
}

void compute_liveness(struct allocator *allocator)
{
    enum { OWN_ALLOWANCE = 16 };
    size_t block_count = arrlenu(allocator->ir->blocks);
    struct liveness_search search = {
        .allocator = allocator,
        .blocks = NEW_ARRAY(allocator->arena, struct block_liveness, block_count),
        .pending = NEW_ARRAY(allocator->arena, block_id, block_count)};
    for (search.interval = 1; search.interval < allocator->interval_count; search.interval++) {
        struct live_interval *interval = &allocator->intervals[search.interval];
        if (interval->constant
            && allocator->interval_by_node[interval->constant] == search.interval)
            continue;
        search.allowance = allocator->remaining_work + OWN_ALLOWANCE;
        find_live_positions(&search);
        if (search.allowance < 0)
            discard_positions(&allocator->builder);
        else
            interval->positions = finish_set(&allocator->builder, nullptr);
        if (search.allowance < allocator->remaining_work)
            allocator->remaining_work = search.allowance < 0 ? 0 : search.allowance;
    }
}
