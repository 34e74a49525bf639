/* Loads where a piece starts, and stores: either after each definition, or wherever a modified
 * piece ends, whichever runs less often. */
#include "support/base/containers.h"
#include "translate/builtin/regalloc/allocator.h"

struct planned_store {
    uint32_t position, piece;
};

struct transition_finder {
    struct allocator *allocator;
    struct transitions result;
    uint32_t index; /* Of the interval. */
    const struct live_interval *interval;
    bool *is_modified;                                  /* By piece: it may differ from the home. */
    struct planned_store *after_definitions, *at_exits; /* stb_ds arrays. */
};

static bool is_defined_at(const struct transition_finder *finder, uint32_t position)
{
    const struct occurrence *occurrences =
        finder->allocator->occurrences + finder->interval->first_occurrence;
    uint32_t low = 0, high = finder->interval->occurrence_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (occurrences[middle].position == position)
            return occurrences[middle].is_definition;
        if (occurrences[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

/* Whether the value from before `position` is still needed there. */
static bool is_live_into(const struct transition_finder *finder, uint32_t position)
{
    return (!is_tracked(finder->interval)
            || contains_position(&finder->interval->positions, position))
        && !is_defined_at(finder, position);
}

static bool is_block_boundary(const struct allocator *allocator, uint32_t position)
{
    return position % 2 == 0
        && (position / 2 == allocator->instruction_count
            || allocator->function->instructions[position / 2].opcode == MACHINE_LABEL);
}

static void add_transition(struct transition_finder *finder, uint32_t position,
                           struct value_location destination, struct value_location source)
{
    struct transitions *result = &finder->result;
    enum ir_type type = finder->interval->type;
    arrput(result->transfers,
           ((struct transfer){destination, source, type, type, result->first_transfers[position]}));
    result->first_transfers[position] = (uint32_t)arrlenu(result->transfers) - 1;
}

static void connect_piece(struct transition_finder *finder, uint32_t index)
{
    struct allocator *allocator = finder->allocator;
    const struct piece *piece = &allocator->pieces[index];
    for (struct run_iterator runs = iterate_runs(&piece->positions); find_next_run(&runs);) {
        if (runs.start % 2 == 0 && !is_block_boundary(allocator, runs.start)
            && !is_defined_at(finder, runs.start)) {
            physical_register previous = find_register(allocator, finder->index, runs.start - 1);
            finder->is_modified[index] |= previous != NO_REGISTER;
            add_transition(finder, runs.start, make_register_location(piece->reg),
                           previous == NO_REGISTER ? get_home(allocator, finder->index)
                                                   : make_register_location(previous));
        }
        if (!finder->interval->constant && !is_block_boundary(allocator, runs.end)
            && is_live_into(finder, runs.end) && !find_piece(allocator, finder->index, runs.end))
            arrput(finder->at_exits, ((struct planned_store){runs.end, index}));
    }
}

/* A definition needs no store if the value dies or is replaced before it leaves the register. */
static void plan_definition_stores(struct transition_finder *finder)
{
    const struct allocator *allocator = finder->allocator;
    const struct occurrence *first = allocator->occurrences + finder->interval->first_occurrence;
    uint32_t next_definition = UINT32_MAX;
    for (const struct occurrence *occurrence = first + finder->interval->occurrence_count;
         occurrence-- > first;) {
        if (!occurrence->is_definition)
            continue;
        uint32_t position = occurrence->position;
        uint32_t block_end = 2 * get_block_at(allocator, position)->end_instruction;
        uint32_t limit = next_definition < block_end ? next_definition : block_end;
        next_definition = position;
        if (!occurrence->piece)
            continue;
        finder->is_modified[occurrence->piece] = true;
        uint32_t end = find_gap(&allocator->pieces[occurrence->piece].positions, position, limit);
        if (end == block_end || is_live_into(finder, end))
            arrput(finder->after_definitions,
                   ((struct planned_store){position + 1, occurrence->piece}));
    }
}

static uint64_t sum_frequencies(const struct transition_finder *finder,
                                const struct planned_store *stores)
{
    /* It stands for the size of a store, however seldom that runs. */
    enum { SIZE_COST = ENTRY_FREQUENCY / 8 };
    uint64_t sum = 0;
    for (size_t i = 0; i < arrlenu(stores); i++)
        if (finder->is_modified[stores[i].piece])
            sum += SIZE_COST + get_block_at(finder->allocator, stores[i].position)->frequency;
    return sum;
}

static void connect_interval(struct transition_finder *finder)
{
    struct allocator *allocator = finder->allocator;
    CLEAR_ARRAY(finder->after_definitions);
    CLEAR_ARRAY(finder->at_exits);
    for (uint32_t i = finder->interval->first_piece; i; i = allocator->pieces[i].next)
        if (allocator->pieces[i].reg != NO_REGISTER)
            connect_piece(finder, i);
    plan_definition_stores(finder);
    bool stores_at_exits = is_tracked(finder->interval)
        && sum_frequencies(finder, finder->at_exits)
            < sum_frequencies(finder, finder->after_definitions);
    const struct planned_store *stores =
        stores_at_exits ? finder->at_exits : finder->after_definitions;
    for (size_t i = 0; i < arrlenu(stores); i++)
        if (finder->is_modified[stores[i].piece])
            add_transition(finder, stores[i].position, get_home(allocator, finder->index),
                           make_register_location(allocator->pieces[stores[i].piece].reg));
}

struct transitions find_transitions(struct allocator *allocator)
{
    struct transition_finder finder = {
        .allocator = allocator,
        .result.first_transfers =
            NEW_ARRAY(allocator->arena, uint32_t, 2 * allocator->instruction_count),
        .is_modified = NEW_ARRAY(allocator->arena, bool, arrlenu(allocator->pieces))};
    arrput(finder.result.transfers, (struct transfer){});
    for (finder.index = 1; finder.index < allocator->interval_count; finder.index++) {
        finder.interval = &allocator->intervals[finder.index];
        if (finder.interval->first_piece && finder.interval->reg == NO_REGISTER)
            connect_interval(&finder);
    }
    arrfree(finder.after_definitions);
    arrfree(finder.at_exits);
    return finder.result;
}
