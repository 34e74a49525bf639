/* CPUs pass small integers in whole registers, so a call through a cast pointer may take a `char`
 * for an `int`. Pass them as i32 wherever a call may be indirect, so that this works on all.
 * Needs:   mend-calls.
 * Ensures: indirect calls and functions whose address is taken have no integer argument or result
 *          narrower than i32. */
#include "finalize/ir/signatures.h"

static bool is_narrow(const struct pexe_context *ctx, LLVMTypeRef type)
{
    return is_kind(type, LLVMIntegerTypeKind) && lane_bits(ctx, type) < 32;
}

static LLVMTypeRef *wide_type(const struct pexe_context *ctx, LLVMTypeRef type)
{
    (void)type;
    LLVMTypeRef *types = nullptr;
    arrput(types, integer_type(ctx, 32));
    return types;
}

static LLVMValueRef *widen(struct pexe_context *ctx, LLVMValueRef value, bool is_signed)
{
    LLVMValueRef *parts = nullptr;
    arrput(parts, build_resize(ctx, value, integer_type(ctx, 32), is_signed));
    return parts;
}

static LLVMValueRef narrow(struct pexe_context *ctx, LLVMTypeRef type, const LLVMValueRef *parts)
{
    return build_resize(ctx, parts[0], type, false);
}

/* The two ends of a musttail call need the same type, so both always change. */
static bool must_change(LLVMValueRef function)
{
    if (LLVMIsDeclaration(function))
        return false; /* Its caller extends the arguments already. */
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (is_must_tail_call(LLVMGetUser(use)))
            return true;
    FOR_EACH_INSTRUCTION (instruction, function)
        if (is_must_tail_call(instruction))
            return true;
    return is_address_taken(function);
}

static void widen_calls(struct pexe_context *ctx)
{
    static const struct representation as_i32 = {is_narrow, wide_type, widen, narrow, 0};
    convert_signatures(ctx, &as_i32, must_change);
}

const struct pexe_pass widen_calls_pass = {
    .name = "widen-calls",
    .description = "Pass small integers as i32 wherever a call may be indirect",
    .prerequisites = PREREQUISITES("mend-calls"),
    .run_on_module = widen_calls,
};
