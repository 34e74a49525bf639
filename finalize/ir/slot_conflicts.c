#include "finalize/ir/slot_conflicts.h"

#include <string.h>

#include "finalize/ir/calls.h"

constexpr size_t WORD_BITS = 64;

struct analysis {
    struct slot_conflicts conflicts;
    struct {
        LLVMValueRef key;
        size_t value;
    } *slot_indices;
    struct {
        LLVMBasicBlockRef key;
        uint64_t *value;
    } *live_on_entry;
};

bool is_lifetime_marker(LLVMValueRef instruction)
{
    return has_prefix(intrinsic_name(instruction), "lifetime.");
}

static uint64_t *get_row(const struct slot_conflicts *conflicts, size_t index)
{
    return conflicts->rows + index * conflicts->word_count;
}

static uint64_t get_bit_mask(size_t index)
{
    return UINT64_C(1) << index % WORD_BITS;
}

bool have_conflict(const struct slot_conflicts *conflicts, size_t first_index, size_t second_index)
{
    return get_row(conflicts, first_index)[second_index / WORD_BITS] & get_bit_mask(second_index)
        || get_row(conflicts, second_index)[first_index / WORD_BITS] & get_bit_mask(first_index);
}

/* Returns whether `destination` changed. */
static bool merge_sets(uint64_t *destination, const uint64_t *source, size_t word_count)
{
    uint64_t added_bits = 0;
    for (size_t i = 0; i < word_count; i++) {
        added_bits |= source[i] & ~destination[i];
        destination[i] |= source[i];
    }
    return added_bits != 0;
}

/* Returns whether a successor's live set changed. `live` is scratch space. */
static bool propagate_block(struct analysis *analysis, LLVMBasicBlockRef block, uint64_t *live)
{
    size_t word_count = analysis->conflicts.word_count;
    memcpy(live, hmget(analysis->live_on_entry, block), word_count * sizeof *live);
    FOR_EACH_VALUE (marker, LLVMGetFirstInstruction(block), LLVMGetNextInstruction) {
        if (!is_lifetime_marker(marker)
            || hmgeti(analysis->slot_indices, LLVMGetOperand(marker, 0)) < 0)
            continue;
        size_t index = hmget(analysis->slot_indices, LLVMGetOperand(marker, 0));
        live[index / WORD_BITS] &= ~get_bit_mask(index);
        if (is_intrinsic(marker, "lifetime.start")) {
            merge_sets(get_row(&analysis->conflicts, index), live, word_count);
            live[index / WORD_BITS] |= get_bit_mask(index);
        }
    }
    bool has_changed = false;
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        has_changed |= merge_sets(hmget(analysis->live_on_entry, LLVMGetSuccessor(terminator, i)),
                                  live, word_count);
    return has_changed;
}

static bool has_start_marker(LLVMValueRef slot)
{
    for (LLVMUseRef use = LLVMGetFirstUse(slot); use; use = LLVMGetNextUse(use))
        if (is_intrinsic(LLVMGetUser(use), "lifetime.start"))
            return true;
    return false;
}

static bool calls_setjmp(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (call, function) {
        LLVMValueRef callee = called_function(call);
        if ((is_call(call) && find_attribute(call, FUNCTION_ATTRIBUTE_INDEX, "returns_twice"))
            || (callee && find_attribute(callee, FUNCTION_ATTRIBUTE_INDEX, "returns_twice")))
            return true;
    }
    return false;
}

struct slot_conflicts find_slot_conflicts(LLVMValueRef function, const LLVMValueRef *slots)
{
    size_t word_count = arrlenu(slots) / WORD_BITS + 1, row_size = word_count * sizeof(uint64_t);
    struct analysis analysis = {.conflicts = {word_count, allocate(arrlenu(slots), row_size)}};
    /* The second return of setjmp is an edge that the control-flow graph does not show. */
    bool has_hidden_edges = calls_setjmp(function);
    for (size_t i = 0; i < arrlenu(slots); i++) {
        hmput(analysis.slot_indices, slots[i], i);
        if (has_hidden_edges || !has_start_marker(slots[i]))
            memset(get_row(&analysis.conflicts, i), 0xff, row_size);
    }
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        hmput(analysis.live_on_entry, block, allocate(1, row_size));

    uint64_t *live = allocate(1, row_size);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i < hmlenu(analysis.live_on_entry); i++)
            has_changed |= propagate_block(&analysis, analysis.live_on_entry[i].key, live);
    }
    free(live);
    for (size_t i = 0; i < hmlenu(analysis.live_on_entry); i++)
        free(analysis.live_on_entry[i].value);
    hmfree(analysis.live_on_entry);
    hmfree(analysis.slot_indices);
    return analysis.conflicts;
}
