/* Finds the blocks across which an interval should be in one register, where that is free.
 *
 * The ends of the edges on which the interval is live are joined into nodes, so that no edge needs
 * a move. The nodes that lead to a use start in the register, and leave it one by one while that
 * lowers the cost of loads and stores. */
#include <sys/param.h>

#include "support/base/containers.h"
#include "translate/builtin/regalloc/allocator.h"

enum { MAX_CANDIDATES = 3 };
constexpr uint32_t NONE = UINT32_MAX;

enum block_side { ENTRY, EXIT };

struct region_block {
    block_id block;
    uint32_t frequency;
    uint32_t first_occurrence, last_occurrence; /* Of those not covered yet; NONE without any. */
    uint32_t entering_count;                    /* Of the edges from blocks in the region. */
    bool has_definition;
    /* By side. */
    bool is_live[2];
    uint32_t nodes[2];
    uint32_t next[2];             /* In the lists of those nodes. */
    register_mask free_at_end[2]; /* At the label, and at the terminator. */
    register_mask free_to_use[2]; /* From there to the nearest occurrence, or to the other end. */
};

struct region_node {
    uint32_t parent;
    uint32_t blocks[2]; /* Lists of those that it is the entry of, and the exit of. */
    int64_t gain;       /* The cost of leaving the register. */
    bool is_in_register, is_forbidden;
};

struct region {
    struct allocator *allocator;
    const struct live_interval *interval;
    struct region_block *blocks;
    struct region_node *nodes;
    uint32_t block_count;
};

static void find_free_registers_in_block(const struct region *region, struct region_block *block,
                                         uint32_t start, uint32_t end)
{
    const struct allocator *allocator = region->allocator;
    const struct live_interval *interval = region->interval;
    register_mask all = get_class_registers(allocator, interval->type);
    if (block->is_live[ENTRY])
        block->free_at_end[ENTRY] = find_free_in_range(allocator, interval, start, start + 2, all);
    if (block->is_live[EXIT])
        block->free_at_end[EXIT] = find_free_in_range(allocator, interval, end - 2, end, all);
    if (block->first_occurrence == NONE) {
        block->free_to_use[ENTRY] = block->free_to_use[EXIT] = find_free_in_range(
            allocator, interval, start, end, block->free_at_end[ENTRY] & block->free_at_end[EXIT]);
        return;
    }
    block->free_to_use[ENTRY] =
        find_free_in_range(allocator, interval, start,
                           get_occurrence_end(&allocator->occurrences[block->first_occurrence]),
                           block->free_at_end[ENTRY]);
    block->free_to_use[EXIT] = find_free_in_range(
        allocator, interval, allocator->occurrences[block->last_occurrence].position, end,
        block->free_at_end[EXIT]);
}

/* The next live position from `position` on that the region may include; `next` is the first
 * occurrence from there on. An interval with few occurrences for its length gets only the blocks
 * near them, so that the work follows the number of occurrences. */
static uint32_t find_next_position(const struct region *region, uint32_t position, uint32_t next)
{
    enum { MAX_CHUNKS_PER_OCCURRENCE = 4, MIN_CHUNKS = 16, REACH = 64 };
    const struct live_interval *interval = region->interval;
    const struct occurrence *occurrences = region->allocator->occurrences;
    position = find_position(&interval->positions, position);
    if (interval->positions.count
            <= MIN_CHUNKS + MAX_CHUNKS_PER_OCCURRENCE * interval->occurrence_count
        || (next > interval->first_occurrence && position - occurrences[next - 1].position < REACH))
        return position;
    if (next == interval->first_occurrence + interval->occurrence_count)
        return UINT32_MAX;
    if (occurrences[next].position - position < REACH)
        return position;
    const struct ir_block *block =
        get_block_at(region->allocator, occurrences[next].position - REACH);
    return find_position(&interval->positions, MAX(position, 2 * block->first_instruction));
}

static void find_live_blocks(struct region *region)
{
    struct allocator *allocator = region->allocator;
    const struct position_set *positions = &region->interval->positions;
    uint32_t next = region->interval->first_occurrence;
    uint32_t limit = next + region->interval->occurrence_count;
    CLEAR_ARRAY(allocator->region_blocks);
    for (uint32_t position = find_next_position(region, 0, next); position != UINT32_MAX;) {
        const struct ir_block *source = get_block_at(allocator, position);
        uint32_t start = 2 * source->first_instruction, end = 2 * source->end_instruction;
        struct region_block block = {
            .block = allocator->blocks[position / 2],
            .frequency = source->frequency,
            .first_occurrence = NONE,
            .is_live = {position == start, contains_position(positions, end - 1)}};
        for (; next < limit && allocator->occurrences[next].position < end; next++) {
            if (allocator->occurrences[next].piece)
                continue;
            if (block.first_occurrence == NONE)
                block.first_occurrence = next;
            block.last_occurrence = next;
            block.has_definition |= allocator->occurrences[next].is_definition;
        }
        position = find_next_position(region, end, next);
        allocator->remaining_work -= 2 + source->successor_count + (end - start) / CHUNK_BITS;
        if (!block.is_live[ENTRY] && !block.is_live[EXIT])
            continue;
        find_free_registers_in_block(region, &block, start, end);
        allocator->region_block_indices[block.block] = (uint32_t)arrlenu(allocator->region_blocks);
        arrput(allocator->region_blocks, block);
    }
    region->blocks = allocator->region_blocks;
    region->block_count = (uint32_t)arrlenu(allocator->region_blocks);
}

static uint32_t find_node(struct region_node *nodes, uint32_t index)
{
    while (nodes[index].parent != index)
        index = nodes[index].parent = nodes[nodes[index].parent].parent;
    return index;
}

/* On an edge to or from a block outside the region, the interval stays where it is. */
static void join_successors(const struct region *region, uint32_t source)
{
    const struct allocator *allocator = region->allocator;
    FOR_EACH_SUCCESSOR (edge, allocator->ir, region->blocks[source].block) {
        uint32_t index = allocator->region_block_indices[edge->block];
        if (index >= region->block_count || region->blocks[index].block != edge->block) {
            if (contains_position(&region->interval->positions,
                                  2 * allocator->ir->blocks[edge->block].first_instruction))
                region->blocks[source].free_at_end[EXIT] = 0;
        } else if (region->blocks[index].is_live[ENTRY]) {
            uint32_t node = find_node(region->nodes, 2 * source + EXIT);
            region->nodes[find_node(region->nodes, 2 * index + ENTRY)].parent = node;
            region->blocks[index].entering_count++;
        }
    }
}

static void join_edges(struct region *region)
{
    struct allocator *allocator = region->allocator;
    CLEAR_ARRAY(allocator->region_nodes);
    for (uint32_t i = 0; i < region->block_count; i++)
        for (enum block_side side = ENTRY; side <= EXIT; side++)
            arrput(allocator->region_nodes,
                   ((struct region_node){.parent = 2 * i + side, .blocks = {NONE, NONE}}));
    struct region_node *nodes = region->nodes = allocator->region_nodes;
    for (uint32_t i = 0; i < region->block_count; i++)
        if (region->blocks[i].is_live[EXIT])
            join_successors(region, i);
    for (uint32_t i = 0; i < region->block_count; i++)
        for (enum block_side side = ENTRY; side <= EXIT; side++) {
            struct region_block *block = &region->blocks[i];
            if (block->entering_count < allocator->ir->blocks[block->block].predecessor_count)
                block->free_at_end[ENTRY] = 0;
            block->nodes[side] = find_node(nodes, 2 * i + side);
            block->next[side] = nodes[block->nodes[side]].blocks[side];
            nodes[block->nodes[side]].blocks[side] = i;
        }
}

static bool is_transparent(const struct region_block *block, physical_register reg)
{
    return block->first_occurrence == NONE && block->free_to_use[ENTRY] >> reg & 1;
}

static int64_t get_load_cost(const struct region_block *block)
{
    return (int64_t)block->frequency * FULL_COST;
}

/* What having the register at one end saves a block that is not transparent. */
static int64_t get_gain(const struct region *region, const struct region_block *block,
                        enum block_side side, physical_register reg)
{
    if (!(block->free_to_use[side] >> reg & 1))
        return side == EXIT ? -get_load_cost(block) : 0;
    const struct occurrence *first = &region->allocator->occurrences[block->first_occurrence];
    if (side == ENTRY)
        return (int64_t)block->frequency * get_occurrence_cost(first);
    return block->has_definition ? (int64_t)block->frequency * STORE_COST : 0;
}

static void add_node(struct region *region, uint32_t index)
{
    struct region_node *node = &region->nodes[index];
    if (node->is_in_register || node->is_forbidden)
        return;
    node->is_in_register = true;
    arrput(region->allocator->region_stack, index);
}

/* Leaves the nodes that are in the register on the stack. */
static void add_useful_nodes(struct region *region, physical_register reg)
{
    struct allocator *allocator = region->allocator;
    struct region_node *nodes = region->nodes;
    for (uint32_t i = 0; i < 2 * region->block_count; i++)
        nodes[i].gain = nodes[i].is_in_register = nodes[i].is_forbidden = false;
    for (uint32_t i = 0; i < region->block_count; i++)
        for (enum block_side side = ENTRY; side <= EXIT; side++)
            if (!(region->blocks[i].free_at_end[side] >> reg & 1))
                nodes[region->blocks[i].nodes[side]].is_forbidden = true;

    CLEAR_ARRAY(allocator->region_stack);
    for (const struct region_block *block = region->blocks;
         block < region->blocks + region->block_count; block++)
        for (enum block_side side = ENTRY; side <= EXIT && !is_transparent(block, reg); side++) {
            int64_t gain = get_gain(region, block, side, reg);
            nodes[block->nodes[side]].gain += gain;
            if (gain > 0)
                add_node(region, block->nodes[side]);
        }
    for (size_t i = 0; i < arrlenu(allocator->region_stack); i++)
        for (uint32_t j = nodes[allocator->region_stack[i]].blocks[EXIT]; j != NONE;
             j = region->blocks[j].next[EXIT])
            if (is_transparent(&region->blocks[j], reg))
                add_node(region, region->blocks[j].nodes[ENTRY]);
}

/* A transparent block costs a load if its exit is in the register and its entry is not. */
static void remove_costly_nodes(struct region *region, physical_register reg)
{
    struct allocator *allocator = region->allocator;
    struct region_node *nodes = region->nodes;
    for (const struct region_block *block = region->blocks;
         block < region->blocks + region->block_count; block++) {
        struct region_node *entry = &nodes[block->nodes[ENTRY]], *exit = &nodes[block->nodes[EXIT]];
        if (!is_transparent(block, reg) || entry == exit || !exit->is_in_register)
            continue;
        if (entry->is_in_register)
            entry->gain += get_load_cost(block);
        else
            exit->gain -= get_load_cost(block);
    }
    while (arrlenu(allocator->region_stack)) {
        struct region_node *node = &nodes[arrpop(allocator->region_stack)];
        if (!node->is_in_register || node->gain > 0)
            continue;
        node->is_in_register = false;
        for (enum block_side side = ENTRY; side <= EXIT; side++)
            for (uint32_t i = node->blocks[side]; i != NONE; i = region->blocks[i].next[side]) {
                uint32_t other = region->blocks[i].nodes[!side];
                if (is_transparent(&region->blocks[i], reg) && nodes[other].is_in_register
                    && (nodes[other].gain -= get_load_cost(&region->blocks[i])) <= 0)
                    arrput(allocator->region_stack, other);
            }
    }
}

static bool is_in_register(const struct region *region, const struct region_block *block,
                           enum block_side side)
{
    return region->nodes[block->nodes[side]].is_in_register;
}

/* Returns what the solution saves. */
static int64_t solve(struct region *region, physical_register reg)
{
    add_useful_nodes(region, reg);
    remove_costly_nodes(region, reg);
    int64_t saving = -(int64_t)get_save_cost(region->allocator, reg);
    for (const struct region_block *block = region->blocks;
         block < region->blocks + region->block_count; block++) {
        bool at_entry = is_in_register(region, block, ENTRY);
        bool at_exit = is_in_register(region, block, EXIT);
        if (is_transparent(block, reg))
            saving -= at_exit && !at_entry ? get_load_cost(block) : 0;
        else
            saving += (at_entry ? get_gain(region, block, ENTRY, reg) : 0)
                + (at_exit ? get_gain(region, block, EXIT, reg) : 0);
    }
    return saving;
}

/* Returns the register that saves the most, with its solution in the nodes, or NO_REGISTER. */
static physical_register find_best_register(struct region *region)
{
    const struct allocator *allocator = region->allocator;
    register_mask all = get_class_registers(allocator, region->interval->type), candidates = 0;
    int64_t estimates[MAX_REGISTERS] = {};
    for (const struct region_block *block = region->blocks;
         block < region->blocks + region->block_count; block++) {
        bool has_occurrence = block->first_occurrence != NONE;
        register_mask useful =
            block->free_to_use[ENTRY] | (block->has_definition ? block->free_to_use[EXIT] : 0);
        candidates |= has_occurrence ? useful : 0;
        FOR_EACH_REGISTER (reg, all & ~useful)
            estimates[reg] -= has_occurrence ? get_load_cost(block) : get_load_cost(block) / 4;
    }
    FOR_EACH_REGISTER (reg, candidates)
        estimates[reg] -= get_save_cost(allocator, (physical_register)reg);

    physical_register best = NO_REGISTER, next = NO_REGISTER;
    int64_t best_saving = 0;
    for (unsigned i = 0; i < MAX_CANDIDATES && candidates; i++) {
        next = get_lowest_register(candidates);
        int64_t estimate = INT64_MIN;
        for (const physical_register *reg = allocator->registers->allocation_order;
             *reg != NO_REGISTER; reg++)
            if (candidates >> *reg & 1 && estimates[*reg] > estimate)
                estimate = estimates[next = *reg];
        /* Registers with one estimate are most likely free at the same positions. */
        FOR_EACH_REGISTER (reg, candidates)
            if (estimates[reg] == estimate)
                candidates &= ~get_register_bit((physical_register)reg);
        int64_t saving = solve(region, next);
        if (saving > best_saving) {
            best = next;
            best_saving = saving;
        }
    }
    if (best != NO_REGISTER && best != next)
        solve(region, best);
    return best;
}

/* From each end that is in the register, up to the furthest occurrence that it can reach. */
static void add_block_positions(const struct region *region, const struct region_block *block,
                                physical_register reg)
{
    struct allocator *allocator = region->allocator;
    const struct ir_block *source = &allocator->ir->blocks[block->block];
    uint32_t start = 2 * source->first_instruction, end = 2 * source->end_instruction;
    uint32_t head_end = start + 2, tail_start = end - 2;
    bool at_entry = is_in_register(region, block, ENTRY);
    bool at_exit = is_in_register(region, block, EXIT);
    register_mask mask = get_register_bit(reg);
    if (at_entry && at_exit && find_free_in_range(allocator, region->interval, start, end, mask)) {
        head_end = end;
    } else if (block->first_occurrence != NONE) {
        for (uint32_t i = block->first_occurrence; at_entry && i <= block->last_occurrence; i++) {
            uint32_t next = get_occurrence_end(&allocator->occurrences[i]);
            if (!find_free_in_range(allocator, region->interval, head_end, next, mask))
                break;
            head_end = next;
        }
        for (uint32_t i = block->last_occurrence + 1; at_exit && i-- > block->first_occurrence;) {
            uint32_t next = allocator->occurrences[i].position;
            if (!find_free_in_range(allocator, region->interval, next, tail_start, mask))
                break;
            tail_start = next;
        }
    }
    if (at_entry)
        add_positions(&allocator->builder, start, head_end);
    if (at_exit)
        add_positions(&allocator->builder, tail_start, end);
}

bool add_region_piece(struct allocator *allocator, uint32_t index)
{
    const struct live_interval *interval = &allocator->intervals[index];
    uint32_t first = interval->first_occurrence, end = first + interval->occurrence_count;
    while (first < end && allocator->occurrences[first].piece)
        first++;
    if (first == end)
        return false;
    if (!allocator->region_block_indices)
        allocator->region_block_indices =
            NEW_ARRAY(allocator->arena, uint32_t, arrlenu(allocator->ir->blocks));
    struct region region = {.allocator = allocator, .interval = interval};
    find_live_blocks(&region);
    if (!region.block_count)
        return false;
    join_edges(&region);
    physical_register reg = find_best_register(&region);
    if (reg == NO_REGISTER)
        return false;
    for (uint32_t i = 0; i < region.block_count; i++)
        add_block_positions(&region, &region.blocks[i], reg);
    add_piece(allocator,
              (struct piece){.positions = finish_set(&allocator->builder, &interval->positions),
                             .interval = index,
                             .first_occurrence = first,
                             .end_occurrence = end,
                             .kind = PIECE_REGION,
                             .reg = reg});
    return true;
}
