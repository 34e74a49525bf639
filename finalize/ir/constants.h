/* Turning constants into instructions. */
#pragma once

#include "finalize/ir/build.h"

/* Returns the constant itself, or builds a value to use in its place. */
typedef LLVMValueRef constant_rewriter(struct pexe_context *ctx, LLVMValueRef value);

/* The constant is, or is made of, one that passes the test. It does not look inside globals. */
bool mentions(LLVMValueRef value, bool (*test)(LLVMValueRef value));
/* Builds a constant expression or aggregate as instructions, from its rewritten operands. */
LLVMValueRef build_constant(struct pexe_context *ctx, LLVMValueRef value,
                            constant_rewriter *rewrite);
/* Offers each constant operand, with the builder at a place that dominates its use. */
void rewrite_constant_operands(struct pexe_context *ctx, LLVMValueRef function,
                               constant_rewriter *rewrite);
