/* Arithmetic on a wide integer that is held as limbs: a growable array of integers of one type,
 * lowest first. Operands have the same number of limbs, and results are new arrays. */
#pragma once

#include "finalize/ir/build.h"

/* For add, sub, mul, and, or, xor and the shifts. The signed one takes the top bit as the sign. */
LLVMValueRef *build_limb_operation(struct pexe_context *ctx, LLVMOpcode opcode, LLVMValueRef *left,
                                   LLVMValueRef *right);
LLVMValueRef build_limb_compare(struct pexe_context *ctx, LLVMIntPredicate predicate,
                                LLVMValueRef *left, LLVMValueRef *right);
bool is_signed_predicate(LLVMIntPredicate predicate);
