/* Which stack slots of a function may be live at the same time, by their lifetime markers. */
#pragma once

#include "finalize/ir/ir.h"

struct slot_conflicts {
    size_t word_count; /* Of one row. */
    uint64_t *rows;    /* For each slot, a bit set of the slots that may be live where it starts. */
};

/* `slots` is a growable array of allocas. The caller frees `rows`. */
struct slot_conflicts find_slot_conflicts(LLVMValueRef function, const LLVMValueRef *slots);
/* The indices are those of `slots`. */
bool have_conflict(const struct slot_conflicts *conflicts, size_t first_index, size_t second_index);
bool is_lifetime_marker(LLVMValueRef instruction);
