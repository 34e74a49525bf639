/* The order in which intervals take registers, and the choice among the free ones. */
#include <sys/param.h>

#include "support/base/containers.h"
#include "translate/builtin/regalloc/allocator.h"

enum { PRIORITY_COUNT = 64, MAX_REGION_PIECES = 4 };

register_mask get_class_registers(const struct allocator *allocator, enum ir_type type)
{
    const struct register_file *registers = allocator->registers;
    if (is_integer_type(type))
        return allocator->allocatable & ~registers->float_registers;
    return allocator->allocatable & registers->float_registers
        & ~(is_vector_type(type) ? registers->scalar_only : 0);
}

static register_mask get_unsaved_registers(const struct allocator *allocator)
{
    return allocator->registers->callee_saved & ~allocator->function->used_registers;
}

uint32_t get_save_cost(const struct allocator *allocator, physical_register reg)
{
    return get_unsaved_registers(allocator) >> reg & 1
        ? ENTRY_FREQUENCY * allocator->registers->callee_save_cost
        : 0;
}

/* The register that would save a move at this occurrence, or NO_REGISTER. */
static physical_register get_hint(const struct allocator *allocator,
                                  const struct occurrence *occurrence)
{
    const struct machine_operand *operand = &allocator->function->operands[occurrence->operand];
    if (operand->constraint == IN_FIXED_REGISTER)
        return operand->reg;
    if (!operand->partner)
        return NO_REGISTER;
    uint32_t partner = get_interval_index(allocator, operand + operand->partner);
    return partner == get_interval_index(allocator, operand)
        ? NO_REGISTER
        : find_register(allocator, partner, occurrence->position ^ 1);
}

physical_register choose_register(const struct allocator *allocator, const struct piece *piece,
                                  register_mask candidates, uint64_t benefit)
{
    uint64_t scores[MAX_REGISTERS];
    register_mask scored = 0;
    physical_register best = NO_REGISTER;
    for (uint32_t i = piece->first_occurrence; i < piece->end_occurrence; i++) {
        const struct occurrence *occurrence = &allocator->occurrences[i];
        physical_register hint = get_hint(allocator, occurrence);
        if (hint == NO_REGISTER || !(candidates >> hint & 1))
            continue;
        scores[hint] = (scored >> hint & 1 ? scores[hint] : 0)
            + get_block_at(allocator, occurrence->position)->frequency;
        scored |= get_register_bit(hint);
        if (best == NO_REGISTER || scores[hint] > scores[best])
            best = hint;
    }
    if (best != NO_REGISTER)
        return best;

    register_mask cheap = candidates & ~get_unsaved_registers(allocator);
    if (cheap) {
        register_mask unhinted =
            find_free_registers(allocator, allocator->hinted, &piece->positions, cheap);
        candidates = unhinted ? unhinted : cheap;
    }
    const physical_register *reg = allocator->registers->allocation_order;
    while (*reg != NO_REGISTER && !(candidates >> *reg & 1))
        reg++;
    return *reg != NO_REGISTER && get_save_cost(allocator, *reg) <= benefit ? *reg : NO_REGISTER;
}

static uint64_t compute_benefit(const struct allocator *allocator,
                                const struct live_interval *interval)
{
    uint64_t benefit = 0;
    for (uint32_t i = 0; i < interval->occurrence_count; i++) {
        const struct occurrence *occurrence =
            &allocator->occurrences[interval->first_occurrence + i];
        benefit += (uint64_t)get_block_at(allocator, occurrence->position)->frequency
            * get_occurrence_cost(occurrence);
    }
    return benefit;
}

static bool assign_whole(struct allocator *allocator, uint32_t index)
{
    const struct live_interval *interval = &allocator->intervals[index];
    register_mask candidates = get_class_registers(allocator, interval->type);
    if (is_tracked(interval))
        candidates =
            find_free_registers(allocator, allocator->busy, &interval->positions, candidates);
    if (!is_tracked(interval) || !candidates)
        return false;
    struct piece piece = {.positions = interval->positions,
                          .interval = index,
                          .first_occurrence = interval->first_occurrence,
                          .end_occurrence = interval->first_occurrence + interval->occurrence_count,
                          .kind = PIECE_WHOLE};
    piece.reg =
        choose_register(allocator, &piece, candidates, compute_benefit(allocator, interval));
    if (piece.reg != NO_REGISTER)
        add_piece(allocator, piece);
    return piece.reg != NO_REGISTER;
}

/* Sets or clears `covered` for the interval's pieces from `first` to before `end` in its list. */
static void mark_covered(struct allocator *allocator, uint32_t first, uint32_t end, bool is_covered)
{
    for (uint32_t i = first; i != end; i = allocator->pieces[i].next) {
        const struct piece *piece = &allocator->pieces[i];
        allocator->remaining_work -= piece->positions.count;
        for (uint32_t j = 0; j < piece->positions.count; j++) {
            struct position_chunk chunk = piece->positions.chunks[j];
            if (!is_covered)
                allocator->covered[chunk.word] = 0;
            else if (piece->reg != NO_REGISTER)
                allocator->covered[chunk.word] |= chunk.mask;
        }
    }
}

/* Allocates what `piece` stands for: a new interval, or an evicted piece. */
static void allocate_piece(struct allocator *allocator, struct piece piece)
{
    const struct live_interval *interval = &allocator->intervals[piece.interval];
    if (piece.kind == PIECE_WHOLE && assign_whole(allocator, piece.interval))
        return;
    /* Nothing else of the interval lies between the occurrences of a local piece. */
    uint32_t old_pieces = piece.kind == PIECE_LOCAL ? interval->first_piece : 0;
    mark_covered(allocator, interval->first_piece, old_pieces, true);
    if (piece.kind != PIECE_LOCAL && is_tracked(interval))
        for (unsigned i = 0; i < MAX_REGION_PIECES && allocator->remaining_work > 0; i++)
            if (!add_region_piece(allocator, piece.interval))
                break;
    add_local_pieces(allocator, piece.interval, piece.first_occurrence, piece.end_occurrence);
    mark_covered(allocator, interval->first_piece, old_pieces, false);
}

static void mark_hints(struct allocator *allocator, const struct live_interval *interval)
{
    register_mask hints = 0;
    for (uint32_t i = 0; i < interval->occurrence_count; i++) {
        const struct machine_operand *operand =
            &allocator->function
                 ->operands[allocator->occurrences[interval->first_occurrence + i].operand];
        if (operand->constraint == IN_FIXED_REGISTER)
            hints |= get_register_bit(operand->reg);
    }
    FOR_EACH_REGISTER (reg,
                       find_free_registers(allocator, allocator->busy, &interval->positions, hints))
        mark_positions(allocator, allocator->hinted, &interval->positions, (physical_register)reg);
}

/* `elapsed` has, for each instruction, the sum of the frequencies of those before it. */
static float compute_weight(const struct allocator *allocator, const struct live_interval *interval,
                            const uint64_t *elapsed)
{
    uint64_t duration = 1;
    for (struct run_iterator runs = iterate_runs(&interval->positions); find_next_run(&runs);)
        duration += elapsed[(runs.end + 1) / 2] - elapsed[runs.start / 2];
    /* A constant is never stored, and often cheaper to make than to load. */
    float scale = interval->constant ? 0.5F / FULL_COST : 1.0F / FULL_COST;
    return is_tracked(interval)
        ? (float)compute_benefit(allocator, interval) * scale / (float)duration
        : 0;
}

/* Two classes for each power of two. The densest intervals share the first, where their order of
 * position packs them into the fewest registers. */
static unsigned get_priority(float weight)
{
    constexpr float DENSE = 0.25F;
    uint32_t scaled = (uint32_t)(MIN(weight, DENSE) / DENSE * (1 << 30));
    unsigned width = get_bit_width(scaled);
    return 2 * width + (width > 1 && scaled >> (width - 2) & 1);
}

void assign_registers(struct allocator *allocator)
{
    uint64_t *elapsed = NEW_ARRAY(allocator->arena, uint64_t, allocator->instruction_count + 1);
    for (uint32_t i = 0; i < allocator->instruction_count; i++)
        elapsed[i + 1] = elapsed[i] + get_block_at(allocator, 2 * i)->frequency;
    uint32_t heads[PRIORITY_COUNT] = {};
    uint32_t *next = NEW_ARRAY(allocator->arena, uint32_t, allocator->interval_count);
    for (uint32_t i = allocator->interval_count; --i > 0;) {
        struct live_interval *interval = &allocator->intervals[i];
        if (!interval->occurrence_count)
            continue;
        mark_hints(allocator, interval);
        interval->weight = compute_weight(allocator, interval, elapsed);
        uint32_t *head = &heads[get_priority(interval->weight)];
        next[i] = *head;
        *head = i;
    }
    for (unsigned priority = PRIORITY_COUNT; priority-- > 0;)
        for (uint32_t i = heads[priority]; i; i = next[i]) {
            const struct live_interval *interval = &allocator->intervals[i];
            uint32_t first = interval->first_occurrence;
            allocate_piece(allocator,
                           (struct piece){.interval = i,
                                          .first_occurrence = first,
                                          .end_occurrence = first + interval->occurrence_count,
                                          .kind = PIECE_WHOLE});
            while (arrlenu(allocator->evicted))
                allocate_piece(allocator, allocator->pieces[arrpop(allocator->evicted)]);
        }
}
