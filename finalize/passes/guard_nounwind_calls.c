/* Code compiled with -fno-exceptions is marked nounwind, but it still calls functions that throw:
 * operator new, callbacks and virtual functions. It would continue as if they had returned, so make
 * each such call an invoke whose landing pad calls std::terminate. This has to precede the
 * optimizer, which deletes handlers and cleanups on the strength of nounwind.
 * Needs:   resolve-symbols, so that every callee has a body.
 * Ensures: once always-inline functions are inlined, no function or call marked nounwind unwinds.
 */
#include "finalize/ir/calls.h"

struct guard_state {
    LLVMValueRef terminate;
    /* The functions that may unwind, in the order of discovery. The values are unused. */
    struct value_map *throwers;
};

static bool is_nounwind(LLVMValueRef owner)
{
    return find_attribute(owner, FUNCTION_ATTRIBUTE_INDEX, "nounwind") != nullptr;
}

/* Builds an invoke like `call` in `guard`, whose parameters are the arguments and then the callee.
 */
static LLVMValueRef build_invoke(struct pexe_context *ctx, LLVMValueRef guard, LLVMValueRef call)
{
    LLVMOperandBundleRef *bundles = nullptr;
    for (unsigned i = 0; i < LLVMGetNumOperandBundles(call); i++)
        arrput(bundles, LLVMGetOperandBundleAtIndex(call, i));
    LLVMValueRef *operands = parameters_of(guard);
    unsigned argument_count = LLVMGetNumArgOperands(call);
    LLVMBasicBlockRef normal = add_block(ctx, guard), pad = add_block(ctx, guard);
    LLVMValueRef invoke = LLVMBuildInvokeWithOperandBundles(
        ctx->builder, LLVMGetCalledFunctionType(call),
        called_function(call) ? called_function(call) : operands[argument_count], operands,
        argument_count, normal, pad, bundles, (unsigned)arrlenu(bundles), "");
    for (size_t i = 0; i < arrlenu(bundles); i++)
        LLVMDisposeOperandBundle(bundles[i]);
    arrfree(bundles);
    arrfree(operands);

    LLVMSetInstructionCallConv(invoke, LLVMGetInstructionCallConv(call));
    for (LLVMAttributeIndex i = LLVMAttributeReturnIndex; i <= argument_count; i++)
        copy_attributes(invoke, i, call, i);
    copy_attributes(invoke, FUNCTION_ATTRIBUTE_INDEX, call, FUNCTION_ATTRIBUTE_INDEX);
    remove_attribute(invoke, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
    return invoke;
}

/* LLVM inlines a function only if its personality routine is the caller's, or either has none. */
static LLVMValueRef select_personality(struct pexe_context *ctx, LLVMValueRef caller)
{
    if (LLVMHasPersonalityFn(caller))
        return LLVMGetPersonalityFn(caller);
    LLVMValueRef routine = LLVMGetNamedFunction(ctx->module, "__gxx_personality_v0");
    return routine ? routine : LLVMConstNull(pointer_type(ctx));
}

/* LLVM-C cannot split a block, so the invoke goes into a function that the optimizer inlines. */
static void guard_call(struct pexe_context *ctx, LLVMValueRef call, LLVMValueRef terminate)
{
    LLVMValueRef *operands = arguments_of(call), caller = get_parent_function(call);
    if (!called_function(call))
        arrput(operands, LLVMGetCalledValue(call));
    unsigned count = (unsigned)arrlenu(operands);
    LLVMTypeRef *types = nullptr;
    for (unsigned i = 0; i < count; i++)
        arrput(types, LLVMTypeOf(operands[i]));
    LLVMValueRef guard =
        begin_helper(ctx, "guarded_call", LLVMFunctionType(LLVMTypeOf(call), types, count, false));
    arrfree(types);
    add_attribute(guard, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
    add_attribute(guard, FUNCTION_ATTRIBUTE_INDEX, "alwaysinline");
    LLVMSetPersonalityFn(guard, select_personality(ctx, caller));

    LLVMValueRef invoke = build_invoke(ctx, guard, call);
    position_at_end(ctx, LLVMGetNormalDest(invoke));
    build_return(ctx, invoke);
    position_at_end(ctx, LLVMGetUnwindDest(invoke));
    LLVMTypeRef fields[] = {pointer_type(ctx), integer_type(ctx, 32)};
    LLVMTypeRef pad_type = LLVMStructTypeInContext(ctx->llvm, fields, COUNT_OF(fields), false);
    LLVMSetCleanup(LLVMBuildLandingPad(ctx->builder, pad_type, nullptr, 0, ""), true);
    add_attribute(build_call(ctx, terminate, nullptr, 0), FUNCTION_ATTRIBUTE_INDEX, "noinline");
    LLVMBuildUnreachable(ctx->builder);

    position_before(ctx, call);
    replace_instruction(call, build_call(ctx, guard, operands, count));
    arrfree(operands);
}

/* `call` has a callee that may unwind. */
static void handle_throwing_call(struct pexe_context *ctx, struct guard_state *state,
                                 LLVMValueRef call)
{
    LLVMValueRef caller = get_parent_function(call);
    if (is_must_tail_call(call)) { /* Nothing can follow it, so the caller's callers are guarded. */
        remove_attribute(call, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
        remove_attribute(caller, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
    }
    if (!is_nounwind(caller) && !is_nounwind(call))
        hmput(state->throwers, caller, nullptr);
    else if (LLVMIsACallInst(call))
        guard_call(ctx, call, state->terminate);
}

static LLVMValueRef *find_indirect_calls(const struct pexe_context *ctx)
{
    LLVMValueRef *calls = nullptr;
    FOR_EACH_FUNCTION (function, ctx->module)
        FOR_EACH_INSTRUCTION (instruction, function)
            if (is_indirect_call(instruction) || is_intrinsic(instruction, "coro.resume"))
                arrput(calls, instruction);
    return calls;
}

static void handle_throwing_calls(struct pexe_context *ctx, struct guard_state *state,
                                  LLVMValueRef *calls)
{
    for (size_t i = 0; i < arrlenu(calls); i++)
        handle_throwing_call(ctx, state, calls[i]);
    arrfree(calls);
}

/* A coroutine's resume function gets its address taken when the optimizer splits it. */
static bool can_be_called_indirectly(LLVMValueRef function)
{
    return is_address_taken(function)
        || find_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "presplitcoroutine");
}

/* With no address-taken function that may unwind, the translator tests no indirect call. */
static void mark_other_functions_nounwind(struct pexe_context *ctx, struct guard_state *state)
{
    FOR_EACH_FUNCTION (function, ctx->module)
        if (!LLVMIsDeclaration(function) && hmgeti(state->throwers, function) < 0)
            add_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
}

static void guard_nounwind_calls(struct pexe_context *ctx)
{
    LLVMValueRef unwind = LLVMGetNamedFunction(ctx->module, "__pexe_unwind");
    struct guard_state state = {.terminate =
                                    LLVMGetNamedFunction(ctx->module, "__terminate_for_exception")};
    if (!unwind || !LLVMGetFirstUse(unwind) || !state.terminate)
        return;
    hmput(state.throwers, unwind, nullptr);
    bool may_throw_indirectly = false;
    for (ptrdiff_t next = 0; next < hmlen(state.throwers); next++) {
        LLVMValueRef thrower = state.throwers[next].key;
        if (!may_throw_indirectly && can_be_called_indirectly(thrower)) {
            may_throw_indirectly = true;
            handle_throwing_calls(ctx, &state, find_indirect_calls(ctx));
        }
        handle_throwing_calls(ctx, &state, calls_of(thrower));
    }
    if (!may_throw_indirectly)
        mark_other_functions_nounwind(ctx, &state);
    hmfree(state.throwers);
}

const struct pexe_pass guard_nounwind_calls_pass = {
    .name = "guard-nounwind-calls",
    .description = "Terminate when an exception reaches code compiled without exceptions",
    .run_on_module = guard_nounwind_calls,
};
