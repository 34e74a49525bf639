/* Replaces every value of some types with its parts. The splitter does what is the same for all
 * such types: calls, phis, selects, freezes, debug records and the order of the work. */
#pragma once

#include "finalize/ir/signatures.h"

struct splitter;

struct splitting {
    struct representation representation;
    /* Gets the builder before an instruction whose result or operands are to be split. It calls
     * set_parts or set_whole and returns true, or returns false for an instruction that it does
     * not know, which then goes on with whole values. */
    bool (*expand)(struct pexe_context *ctx, struct splitter *splitter, LLVMValueRef instruction);
    /* If set, it may first rewrite an instruction as others on whole values; true if it did. */
    bool (*reduce)(struct pexe_context *ctx, LLVMValueRef instruction);
    /* Where a part lies in the whole value as memory holds it, for a debugger. */
    uint64_t (*bit_offset)(const struct pexe_context *ctx, LLVMTypeRef type, unsigned part);
};

void split_values(struct pexe_context *ctx, const struct splitting *splitting);

/* A growable array that the splitter owns. A value that is not split is its own only part. */
LLVMValueRef *parts_of(struct splitter *splitter, LLVMValueRef value);
LLVMValueRef *operand_parts(struct splitter *splitter, LLVMValueRef instruction, unsigned number);
/* Takes the array. If the instruction's own type is not split, its value is the only part. */
void set_parts(struct splitter *splitter, LLVMValueRef instruction, LLVMValueRef *parts);
/* The same for one value, or for null if the instruction has none. */
void set_whole(struct splitter *splitter, LLVMValueRef instruction, LLVMValueRef value);
