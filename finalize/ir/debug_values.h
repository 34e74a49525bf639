/* Keeping a source variable printable when its value is split or moved. */
#pragma once

#include "finalize/ir/ir.h"

/* A debug record that gives a variable, or a range of its bits, a value. */
struct debug_value {
    LLVMDbgRecordRef record;
    LLVMValueRef value;
    LLVMValueRef before; /* The instruction that the record precedes. */
};

struct debug_value *find_debug_values(LLVMValueRef function);
/* Adds a record for the part of the value that starts at this bit. It does nothing for a record
 * that computes something from a value of several parts. */
void describe_part(struct pexe_context *ctx, const struct debug_value *whole, LLVMValueRef part,
                   uint64_t bit_offset);

/* For a global that is about to be replaced by a part of another, or of each thread's block. */
void describe_as_member(struct pexe_context *ctx, LLVMValueRef global, LLVMValueRef whole,
                        uint64_t offset);
void describe_thread_local(struct pexe_context *ctx, LLVMValueRef global, int64_t offset);
