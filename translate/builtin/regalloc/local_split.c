/* Pieces within one block: runs of occurrences between which a register stays free, and single
 * occurrences that take one from a lighter interval. */
#include "support/base/diagnostic.h"
#include "translate/builtin/regalloc/allocator.h"

/* These bound the work of splitting a piece again. */
enum { MAX_LOCAL_OCCURRENCES = 64, MAX_LOCAL_SPAN = 1024 };

static bool is_operand_of(const struct allocator *allocator, uint32_t interval, uint32_t position)
{
    enum { MAX_SEARCHED_OPERANDS = 8 };
    const struct machine_instruction *instruction =
        &allocator->function->instructions[position / 2];
    const struct machine_operand *operands = get_machine_operands(allocator->function, instruction);
    for (uint32_t i = 0; i < instruction->operand_count && i < MAX_SEARCHED_OPERANDS; i++)
        if (get_interval_index(allocator, &operands[i]) == interval)
            return true;
    return false;
}

/* An occurrence's positions are in one word, since a late one starts at an even position. */
static physical_register evict_lightest(struct allocator *allocator, struct position_chunk chunk,
                                        uint32_t position, register_mask candidates)
{
    float costs[MAX_REGISTERS] = {};
    if (chunk.mask >> (position | 1) % CHUNK_BITS & 1)
        candidates &= ~allocator->function->instructions[position / 2].clobbers;
    for (uint32_t i = allocator->first_occupants[chunk.word]; i; i = allocator->occupants[i].next) {
        const struct piece *piece = &allocator->pieces[allocator->occupants[i].piece];
        if (!(allocator->occupants[i].mask & chunk.mask))
            continue;
        if (piece->kind == PIECE_REQUIRED)
            candidates &= ~get_register_bit(piece->reg);
        costs[piece->reg] += allocator->intervals[piece->interval].weight
            + (float)is_operand_of(allocator, piece->interval, position);
    }
    if (!candidates)
        bug("machine instruction %u needs more registers than the target has", position / 2);
    physical_register best = get_lowest_register(candidates);
    FOR_EACH_REGISTER (reg, candidates)
        if (costs[reg] < costs[best])
            best = (physical_register)reg;

    for (uint32_t i = allocator->first_occupants[chunk.word]; i; i = allocator->occupants[i].next) {
        const struct occupant *occupant = &allocator->occupants[i];
        if (occupant->mask & chunk.mask && allocator->pieces[occupant->piece].reg == best)
            evict_piece(allocator, occupant->piece);
    }
    return best;
}

static struct piece make_local_piece(struct allocator *allocator, uint32_t index, uint32_t first,
                                     uint32_t end)
{
    const struct live_interval *interval = &allocator->intervals[index];
    add_positions(&allocator->builder, allocator->occurrences[first].position,
                  get_occurrence_end(&allocator->occurrences[end - 1]));
    return (struct piece){
        .positions =
            finish_set(&allocator->builder, is_tracked(interval) ? &interval->positions : nullptr),
        .interval = index,
        .first_occurrence = first,
        .end_occurrence = end,
        .kind = end - first == 1 ? PIECE_REQUIRED : PIECE_LOCAL};
}

/* Returns the end of the occurrences that it covered, or `first` if a piece is not worthwhile. */
static uint32_t add_longest_piece(struct allocator *allocator, uint32_t index, uint32_t first,
                                  uint32_t limit, register_mask candidates)
{
    const struct live_interval *interval = &allocator->intervals[index];
    const struct occurrence *occurrences = allocator->occurrences;
    const struct ir_block *block = get_block_at(allocator, occurrences[first].position);
    uint32_t start = occurrences[first].position, checked = start, end = first;
    bool needs_register = false;
    for (; end < limit && end - first < MAX_LOCAL_OCCURRENCES && !occurrences[end].piece; end++) {
        uint32_t position = get_occurrence_end(&occurrences[end]);
        if (position > 2 * block->end_instruction || position - start > MAX_LOCAL_SPAN)
            break;
        register_mask free = find_free_in_range(allocator, interval, checked, position, candidates);
        if (!free)
            break;
        candidates = free;
        checked = position;
        needs_register |= occurrences[end].needs_register;
    }
    /* Two operands that take memory cost less than a load and two that do not. */
    if (end - first < (needs_register || occurrences[first].is_definition ? 2U : 3U))
        return first;
    struct piece piece = make_local_piece(allocator, index, first, end);
    piece.reg = choose_register(allocator, &piece, candidates,
                                (uint64_t)block->frequency * FULL_COST * (end - first - 1));
    if (piece.reg == NO_REGISTER)
        return first;
    add_piece(allocator, piece);
    return end;
}

static void add_required_piece(struct allocator *allocator, uint32_t index, uint32_t occurrence)
{
    register_mask candidates = get_class_registers(allocator, allocator->intervals[index].type);
    struct piece piece = make_local_piece(allocator, index, occurrence, occurrence + 1);
    piece.reg = choose_register(
        allocator, &piece,
        find_free_registers(allocator, allocator->busy, &piece.positions, candidates), UINT64_MAX);
    if (piece.reg == NO_REGISTER)
        piece.reg = evict_lightest(allocator, *piece.positions.chunks,
                                   allocator->occurrences[occurrence].position, candidates);
    add_piece(allocator, piece);
}

void add_local_pieces(struct allocator *allocator, uint32_t interval, uint32_t first, uint32_t end)
{
    register_mask candidates = get_class_registers(allocator, allocator->intervals[interval].type);
    for (uint32_t i = first; i < end;) {
        const struct occurrence *occurrence = &allocator->occurrences[i];
        uint32_t next =
            occurrence->piece ? i : add_longest_piece(allocator, interval, i, end, candidates);
        if (!occurrence->piece && occurrence->needs_register)
            add_required_piece(allocator, interval, i);
        i = next > i ? next : i + 1;
    }
}
