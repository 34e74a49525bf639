/* Which registers are taken at which positions, and by which pieces. */
#include "support/base/containers.h"
#include "translate/builtin/regalloc/allocator.h"

static size_t get_row(const struct allocator *allocator, uint32_t word)
{
    return (size_t)word * allocator->registers->count;
}

void create_occupancy(struct allocator *allocator)
{
    uint32_t word_count = 2 * allocator->instruction_count / CHUNK_BITS + 1;
    allocator->busy = NEW_ARRAY(allocator->arena, uint64_t, get_row(allocator, word_count));
    allocator->hinted = NEW_ARRAY(allocator->arena, uint64_t, get_row(allocator, word_count));
    allocator->covered = NEW_ARRAY(allocator->arena, uint64_t, word_count);
    allocator->first_occupants = NEW_ARRAY(allocator->arena, uint32_t, word_count);
    arrsetcap(allocator->pieces, allocator->interval_count);
    arrsetcap(allocator->occupants, allocator->interval_count + 16);
    arrput(allocator->pieces, (struct piece){.reg = NO_REGISTER});
    arrput(allocator->occupants, (struct occupant){});
    for (uint32_t i = 0; i < allocator->instruction_count; i++) {
        uint32_t position = 2 * i + 1;
        uint64_t *row = allocator->busy + get_row(allocator, position / CHUNK_BITS);
        FOR_EACH_REGISTER (reg,
                           allocator->function->instructions[i].clobbers & allocator->allocatable)
            row[reg] |= UINT64_C(1) << position % CHUNK_BITS;
    }
}

static register_mask remove_conflicts(const uint64_t *row, uint64_t mask, register_mask candidates)
{
    register_mask conflicts = 0;
    FOR_EACH_REGISTER (reg, candidates)
        conflicts |= (register_mask)((row[reg] & mask) != 0) << reg;
    return candidates & ~conflicts;
}

register_mask find_free_registers(const struct allocator *allocator, const uint64_t *table,
                                  const struct position_set *positions, register_mask candidates)
{
    for (uint32_t i = 0; i < positions->count && candidates; i++)
        candidates = remove_conflicts(table + get_row(allocator, positions->chunks[i].word),
                                      positions->chunks[i].mask, candidates);
    return candidates;
}

register_mask find_free_in_range(const struct allocator *allocator,
                                 const struct live_interval *interval, uint32_t start, uint32_t end,
                                 register_mask candidates)
{
    const struct position_set *positions = &interval->positions;
    uint32_t chunk = find_chunk(positions, start / CHUNK_BITS);
    for (uint32_t word = start / CHUNK_BITS; word * CHUNK_BITS < end && candidates; word++) {
        uint64_t mask = get_range_mask(word, start, end);
        if (chunk < positions->count && positions->chunks[chunk].word == word)
            mask &= positions->chunks[chunk++].mask;
        else if (is_tracked(interval))
            continue;
        if (allocator->covered[word] & mask)
            return 0;
        candidates = remove_conflicts(allocator->busy + get_row(allocator, word), mask, candidates);
    }
    return candidates;
}

void mark_positions(const struct allocator *allocator, uint64_t *table,
                    const struct position_set *positions, physical_register reg)
{
    for (uint32_t i = 0; i < positions->count; i++)
        table[get_row(allocator, positions->chunks[i].word) + reg] |= positions->chunks[i].mask;
}

void add_piece(struct allocator *allocator, struct piece piece)
{
    struct live_interval *interval = &allocator->intervals[piece.interval];
    uint32_t index = (uint32_t)arrlenu(allocator->pieces);
    piece.next = interval->first_piece;
    interval->first_piece = index;
    arrput(allocator->pieces, piece);
    allocator->function->used_registers |= get_register_bit(piece.reg);
    mark_positions(allocator, allocator->busy, &piece.positions, piece.reg);
    for (uint32_t i = 0; i < piece.positions.count; i++) {
        struct position_chunk chunk = piece.positions.chunks[i];
        arrput(allocator->occupants,
               ((struct occupant){chunk.mask, index, allocator->first_occupants[chunk.word]}));
        allocator->first_occupants[chunk.word] = (uint32_t)arrlenu(allocator->occupants) - 1;
        if (piece.kind != PIECE_WHOLE)
            allocator->covered[chunk.word] |= chunk.mask;
    }
    if (piece.kind == PIECE_WHOLE) {
        interval->reg = piece.reg;
        return;
    }
    for (uint32_t i = piece.first_occurrence; i < piece.end_occurrence; i++)
        if (contains_position(&piece.positions, allocator->occurrences[i].position))
            allocator->occurrences[i].piece = index;
}

void evict_piece(struct allocator *allocator, uint32_t index)
{
    struct piece *piece = &allocator->pieces[index];
    for (uint32_t i = 0; i < piece->positions.count; i++) {
        struct position_chunk chunk = piece->positions.chunks[i];
        allocator->busy[get_row(allocator, chunk.word) + piece->reg] &= ~chunk.mask;
        uint32_t *link = &allocator->first_occupants[chunk.word];
        while (allocator->occupants[*link].piece != index)
            link = &allocator->occupants[*link].next;
        *link = allocator->occupants[*link].next;
    }
    for (uint32_t i = piece->first_occurrence; i < piece->end_occurrence; i++)
        if (allocator->occurrences[i].piece == index)
            allocator->occurrences[i].piece = 0;
    allocator->remaining_work -=
        piece->positions.count + (piece->end_occurrence - piece->first_occurrence);
    allocator->intervals[piece->interval].reg = piece->reg = NO_REGISTER;
    arrput(allocator->evicted, index);
}

uint32_t find_piece(const struct allocator *allocator, uint32_t interval, uint32_t position)
{
    if (!allocator->intervals[interval].first_piece)
        return 0;
    for (uint32_t i = allocator->first_occupants[position / CHUNK_BITS]; i;
         i = allocator->occupants[i].next) {
        const struct occupant *occupant = &allocator->occupants[i];
        if (occupant->mask >> position % CHUNK_BITS & 1
            && allocator->pieces[occupant->piece].interval == interval)
            return occupant->piece;
    }
    return 0;
}

physical_register find_register(const struct allocator *allocator, uint32_t interval,
                                uint32_t position)
{
    physical_register reg = allocator->intervals[interval].reg;
    return reg != NO_REGISTER ? reg
                              : allocator->pieces[find_piece(allocator, interval, position)].reg;
}
