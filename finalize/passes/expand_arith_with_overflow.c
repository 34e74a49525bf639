/* Replace the intrinsics that return a result and an overflow flag with plain arithmetic.
 * Needs:   nothing.
 * Ensures: no llvm.*.with.overflow. A multiplication leaves one of twice the width. */
#include <string.h>

#include "finalize/ir/expansions.h"

static struct checked build_product(struct pexe_context *ctx, bool is_signed, LLVMValueRef left,
                                    LLVMValueRef right)
{
    LLVMTypeRef type = LLVMTypeOf(left);
    LLVMTypeRef wide = shaped_like(type, integer_type(ctx, 2 * lane_bits(ctx, type)));
    LLVMValueRef wide_left = build_resize(ctx, left, wide, is_signed);
    LLVMValueRef exact =
        build_binary(ctx, LLVMMul, wide_left, build_resize(ctx, right, wide, is_signed));
    LLVMValueRef result = build_resize(ctx, exact, type, false);
    return (struct checked){
        result, build_compare(ctx, LLVMIntNE, exact, build_resize(ctx, result, wide, is_signed))};
}

static void replace_pair(struct pexe_context *ctx, LLVMValueRef call, struct checked outcome)
{
    for (LLVMUseRef use = LLVMGetFirstUse(call), next; use; use = next) {
        next = LLVMGetNextUse(use);
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAExtractValueInst(user))
            replace_instruction(user, *LLVMGetIndices(user) ? outcome.overflow : outcome.result);
    }
    LLVMValueRef pair = LLVMGetPoison(LLVMTypeOf(call));
    if (LLVMGetFirstUse(call))
        pair = build_insert(ctx, build_insert(ctx, pair, 0, outcome.result), 1, outcome.overflow);
    replace_instruction(call, pair);
}

static bool is_checked_arithmetic(LLVMValueRef instruction)
{
    return strstr(intrinsic_name(instruction), ".with.overflow");
}

static void expand_in_function(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMValueRef *calls = find_instructions(function, is_checked_arithmetic);
    for (size_t i = 0; i < arrlenu(calls); i++) {
        const char *name = intrinsic_name(calls[i]); /* sadd, usub, smul and so on. */
        LLVMValueRef left = LLVMGetOperand(calls[i], 0), right = LLVMGetOperand(calls[i], 1);
        bool is_signed = *name == 's';
        position_before(ctx, calls[i]);
        if (has_prefix(name + 1, "mul"))
            replace_pair(ctx, calls[i], build_product(ctx, is_signed, left, right));
        else
            replace_pair(ctx, calls[i],
                         build_checked_sum(ctx, is_signed,
                                           has_prefix(name + 1, "add") ? LLVMAdd : LLVMSub, left,
                                           right));
    }
    arrfree(calls);
}

const struct pexe_pass expand_arith_with_overflow_pass = {
    .name = "expand-arith-with-overflow",
    .description = "Replace the llvm.*.with.overflow intrinsics with plain arithmetic",
    .run_on_function = expand_in_function,
    .finish = delete_unused_intrinsics,
};
