/* Intrinsics in terms of simpler operations on the same types. */
#pragma once

#include "finalize/ir/calls.h"

/* Returns the value that stands for the call, or null, having built nothing, if it cannot. */
typedef LLVMValueRef expander(struct pexe_context *ctx, LLVMValueRef call,
                              const LLVMValueRef *arguments);

struct expansion {
    const char *intrinsic; /* null ends a table. */
    expander *expand;
};

extern const struct expansion integer_expansions[], real_expansions[], reduction_expansions[];

/* Replaces the call if the table has its intrinsic. The result may hold simpler intrinsics. */
bool expand_by_table(struct pexe_context *ctx, const struct expansion *table, LLVMValueRef call);
/* Tries the three tables above. */
bool expand_intrinsic(struct pexe_context *ctx, LLVMValueRef call);

/* One, or a power of two from 8 to the limit. */
bool is_machine_width(unsigned bits, unsigned limit);
/* It does the same to each lane of a vector, and its result is no struct. */
bool is_lanewise_intrinsic(const char *name);
LLVMValueRef build_lanewise(struct pexe_context *ctx, const char *name, LLVMTypeRef result,
                            LLVMValueRef *arguments, unsigned count);

/* What llvm.ptrmask gives, as a step back from the pointer. */
LLVMValueRef build_masked_pointer(struct pexe_context *ctx, LLVMValueRef pointer,
                                  LLVMValueRef mask);

struct checked {
    LLVMValueRef result, overflow;
};

/* For LLVMAdd or LLVMSub, in forms that code generators turn back into a test of the flags. */
struct checked build_checked_sum(struct pexe_context *ctx, bool is_signed, LLVMOpcode opcode,
                                 LLVMValueRef left, LLVMValueRef right);
