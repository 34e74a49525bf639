/* The passes that are LLVM's own. */
#include "finalize/ir/calls.h"

static void tidy(struct pexe_context *ctx)
{
    run_llvm_passes(ctx, "function(early-cse,dce),globaldce", nullptr);
}

const struct pexe_pass tidy_pass = {
    .name = "tidy",
    .description = "Fold and drop what other passes leave over, without undoing their work",
    .run_on_module = tidy,
};

static void lower_switch(struct pexe_context *ctx, LLVMValueRef function)
{
    (void)ctx;
    run_llvm_passes_on(function, "lower-switch");
}

const struct pexe_pass lower_switch_pass = {
    .name = "lower-switch",
    .description = "Replace each switch with a tree of branches",
    .run_on_function = lower_switch,
};

static void lower_invoke(struct pexe_context *ctx, LLVMValueRef function)
{
    (void)ctx;
    drop_unwind_edges(function);
}

const struct pexe_pass lower_invoke_pass = {
    .name = "lower-invoke",
    .description = "Replace each invoke with a call, for a back end that has no exceptions",
    .run_on_function = lower_invoke,
};

static void lower_atomic(struct pexe_context *ctx, LLVMValueRef function)
{
    (void)ctx;
    run_llvm_passes_on(function, "lower-atomic");
}

const struct pexe_pass lower_atomic_pass = {
    .name = "lower-atomic",
    .description = "Replace atomic operations with plain ones, for a program with one thread",
    .run_on_function = lower_atomic,
};
