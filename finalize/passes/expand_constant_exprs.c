/* Turn constant expressions into instructions, so that other passes have one form to handle.
 * Needs:   nothing.
 * Ensures: no operand is a constant expression, or an aggregate or vector that holds an address.
 * Leaves:  initialisers, which are for flatten-globals, and the clauses of a landingpad. */
#include "finalize/ir/constants.h"

static bool is_computed(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) || LLVMIsAGlobalValue(value) || LLVMIsABlockAddress(value);
}

static LLVMValueRef expand(struct pexe_context *ctx, LLVMValueRef value)
{
    if (LLVMIsAGlobalValue(value) || LLVMIsABlockAddress(value) || !mentions(value, is_computed))
        return value;
    return build_constant(ctx, value, expand);
}

static void expand_constant_exprs(struct pexe_context *ctx, LLVMValueRef function)
{
    rewrite_constant_operands(ctx, function, expand);
}

const struct pexe_pass expand_constant_exprs_pass = {
    .name = "expand-constant-exprs",
    .description = "Turn constant expressions in functions into instructions",
    .run_on_function = expand_constant_exprs,
};
