/* All code is compiled to let exceptions through, but most programs never throw one. Only the C++
 * runtime's throw calls __pexe_unwind, so without that call every unwind edge is dead.
 * Needs:   resolve-symbols, to drop a throw that nothing reaches.
 * Ensures: if nothing throws, no invoke or landingpad is left and every function is nounwind. */
#include "finalize/ir/calls.h"

static bool may_throw(const struct pexe_context *ctx)
{
    LLVMValueRef unwind = LLVMGetNamedFunction(ctx->module, "__pexe_unwind");
    if (unwind && LLVMGetFirstUse(unwind))
        return true;
    /* Outside a closed world, any declared function may. */
    FOR_EACH_FUNCTION (function, ctx->module)
        if (!is_portable_module(ctx) && LLVMIsDeclaration(function)
            && !find_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "nounwind"))
            for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
                if (!LLVMIsAFunction(LLVMGetUser(use)))
                    return true;
    return false;
}

static void prune_exceptions(struct pexe_context *ctx)
{
    if (may_throw(ctx))
        return;
    FOR_EACH_FUNCTION (function, ctx->module) {
        drop_unwind_edges(function);
        add_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
        FOR_EACH_INSTRUCTION (instruction, function)
            if (is_indirect_call(instruction))
                add_attribute(instruction, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
    }
    run_llvm_passes(ctx, "globaldce", nullptr);
}

const struct pexe_pass prune_exceptions_pass = {
    .name = "prune-exceptions",
    .description = "Drop the unwind edges of a program that never throws",
    .run_on_module = prune_exceptions,
};
