/* Optimise the whole program with LLVM's passes, for no CPU in particular. Vectorising and
 * unrolling are left to the translator, which knows the CPU; inlining is all done here.
 * Needs:   a closed world, from resolve-symbols, to do much.
 * Ensures: always-inline functions are inlined, even at -O0. */
#include <llvm-c/Support.h>
#include <string.h>

#include "finalize/ir/expansions.h"
#include "finalize/manager.h"

static const char required_pipeline[] =
    "always-inline,coro-cond(coro-early,cgscc(coro-split),coro-cleanup),globaldce";

#define TIDY_BRANCHES                                                                              \
    "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-arithmetic;switch-to-lookup;"  \
    "hoist-common-insts;sink-common-insts>"

static const char optimising_pipeline[] =
    /* What the closed world shows: constant arguments and variables, unused ones. */
    "function(lower-expect,sroa,callsite-splitting),ipsccp,globalopt,globaldce,constmerge,"
    "deadargelim,rpo-function-attrs,require<globals-aa>,function(invalidate<aa>),"
    "require<profile-summary>,"
    /* Callees first: inline, then simplify what that exposes. */
    "cgscc(devirt<4>(inline,function-attrs<skip-non-recursive-function-attrs>,argpromotion,"
    "function<eager-inv;no-rerun>(function-simplification<O2>),function-attrs,"
    "function(require<should-not-run-function-passes>))),"
    "function(invalidate<should-not-run-function-passes>),"
    /* Inlining has made more of them constant or dead. */
    "ipsccp,deadargelim,globalopt,globaldce,rpo-function-attrs,recompute-globalsaa,"
    "function<eager-inv>(drop-unnecessary-assumes,float2int,lower-constant-intrinsics,"
    "loop(loop-rotate,loop-deletion),infer-alignment,instcombine<no-verify-fixpoint>," TIDY_BRANCHES
    ",tailcallelim),globaldce,constmerge,mergefunc,globaldce";

/* The costs of WebAssembly stand for CPUs in general: 32- and 64-bit integers, 128-bit vectors,
 * unaligned access, and no quirks. Nothing else of that target is used. */
static LLVMTargetMachineRef make_cost_model(void)
{
    static const char triple[] = "wasm32-unknown-unknown";
    LLVMInitializeWebAssemblyTargetInfo();
    LLVMInitializeWebAssemblyTarget();
    LLVMInitializeWebAssemblyTargetMC();
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message))
        bug("%s", message);
    return LLVMCreateTargetMachine(target, triple, "generic", "+simd128", LLVMCodeGenLevelDefault,
                                   LLVMRelocStatic, LLVMCodeModelDefault);
}

/* Inlining costs bytes in the file and time on every device, so LLVM's usual budget goes only to a
 * callee with a hint, and to a call that runs several times for each run of its caller. */
static void set_inlining_budgets(void)
{
    static const char *const options[] = {
        PACKAGE_NAME, "-inlinedefault-threshold=75", "-inlinehint-threshold=225",
        "-locally-hot-callsite-threshold=250", "-hot-callsite-rel-freq=4"};
    LLVMParseCommandLineOptions(COUNT_OF(options), options, nullptr);
}

static bool is_leaf(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function)
        if (is_non_intrinsic_call(instruction))
            return false;
    return true;
}

static void prepare_function(struct pexe_context *ctx, LLVMValueRef function)
{
    static const char *const of_one_cpu[] = {"target-cpu", "target-features", "tune-cpu"};
    for (size_t i = 0; i < COUNT_OF(of_one_cpu); i++)
        LLVMRemoveStringAttributeAtIndex(function, FUNCTION_ATTRIBUTE_INDEX, of_one_cpu[i],
                                         (unsigned)strlen(of_one_cpu[i]));
    /* Unused parts of libc are gone, so the optimiser must not invent calls of them. */
    static const char no_builtins[] = "no-builtins";
    LLVMAddAttributeAtIndex(
        function, FUNCTION_ATTRIBUTE_INDEX,
        LLVMCreateStringAttribute(ctx->llvm, no_builtins, sizeof no_builtins - 1, "", 0));

    /* The cost of a call matters most beside a callee that does little else. */
    if (is_leaf(function))
        add_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "inlinehint");

    /* A late pass may add constructors, so libc's calls of these have to outlive the optimiser. */
    if (has_prefix(get_value_name(function), "__pexe_run_") && manager_of(ctx)->has_late_passes)
        LLVMSetLinkage(function, LLVMWeakAnyLinkage);
    else if (has_prefix(get_value_name(function), "__pexe_"))
        LLVMSetLinkage(function, LLVMInternalLinkage);
}

/* LLVM's alias analysis takes the result of ptrmask for its operand, offset and all. Once a
 * variadic function is inlined, va_arg would then miss the store of its argument. */
static void spell_out_masks(struct pexe_context *ctx)
{
    FOR_EACH_FUNCTION (function, ctx->module)
        FOR_EACH_INSTRUCTION (call, function)
            if (is_intrinsic(call, "ptrmask")) {
                position_before(ctx, call);
                replace_instruction(
                    call,
                    build_masked_pointer(ctx, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1)));
            }
}

static void optimise(struct pexe_context *ctx)
{
    /* Merging two system calls would make a variable of their constant numbers. */
    LLVMValueRef syscall = LLVMGetNamedFunction(ctx->module, "__pexe_syscall");
    if (syscall)
        add_attribute(syscall, FUNCTION_ATTRIBUTE_INDEX, "nomerge");
    run_llvm_passes(ctx, required_pipeline, nullptr);
    if (manager_of(ctx)->skips_optimiser)
        return;
    spell_out_masks(ctx);

    /* Most devices have 64-bit registers. */
    char *layout = format_string("%s", LLVMGetDataLayoutStr(ctx->module));
    if (strcmp(layout, PORTABLE_LAYOUT) == 0)
        LLVMSetDataLayout(ctx->module, "e-m:e-p:32:32-i64:64-n32:64-S128");
    set_inlining_budgets();
    LLVMTargetMachineRef costs = make_cost_model();
    LLVMContextSetDiscardValueNames(ctx->llvm, true);
    run_llvm_passes(ctx, optimising_pipeline, costs);
    LLVMContextSetDiscardValueNames(ctx->llvm, false);
    LLVMDisposeTargetMachine(costs);
    LLVMSetDataLayout(ctx->module, layout);
    free(layout);
}

const struct pexe_pass optimise_pass = {
    .name = "optimise",
    .description = "Optimise the whole program, without vectorising or unrolling",
    .run_on_function = prepare_function,
    .run_on_module = optimise,
};
