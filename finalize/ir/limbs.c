#include "finalize/ir/limbs.h"

#include "finalize/ir/expansions.h"

/* Adds or subtracts, and counts the carry or borrow in *carry. */
static LLVMValueRef build_step(struct pexe_context *ctx, LLVMOpcode opcode, LLVMValueRef left,
                               LLVMValueRef right, LLVMValueRef *carry)
{
    struct checked sum = build_checked_sum(ctx, false, opcode, left, right);
    *carry = build_binary(ctx, LLVMAdd, *carry,
                          build_resize(ctx, sum.overflow, LLVMTypeOf(left), false));
    return sum.result;
}

static LLVMValueRef *build_sum(struct pexe_context *ctx, LLVMOpcode opcode, LLVMValueRef *left,
                               LLVMValueRef *right)
{
    LLVMValueRef *result = nullptr, zero = LLVMConstNull(LLVMTypeOf(*left)), carry = zero;
    for (size_t i = 0; i < arrlenu(left); i++) {
        LLVMValueRef carry_in = carry;
        carry = zero;
        LLVMValueRef partial = build_step(ctx, opcode, left[i], right[i], &carry);
        arrput(result, build_step(ctx, opcode, partial, carry_in, &carry));
    }
    return result;
}

static LLVMValueRef build_high_product(struct pexe_context *ctx, LLVMValueRef left,
                                       LLVMValueRef right)
{
    LLVMTypeRef type = LLVMTypeOf(left);
    unsigned half = lane_bits(ctx, type) / 2;
    if (LLVMIsNull(left) || LLVMIsNull(right))
        return LLVMConstNull(type);
    if (half == 32 && is_portable_module(ctx))
        return build_named_call(ctx, "__pexe_multiply_high", type, VALUES(left, right));

    int64_t mask = (INT64_C(1) << half) - 1;
    LLVMValueRef a[2], b[2];
    for (int i = 0; i < 2; i++) {
        a[i] = build_with(ctx, i ? LLVMLShr : LLVMAnd, left, i ? half : mask);
        b[i] = build_with(ctx, i ? LLVMLShr : LLVMAnd, right, i ? half : mask);
    }
    /* A product of halves has room for one more half, so no sum here carries. */
    LLVMValueRef middle = build_with(ctx, LLVMLShr, build_binary(ctx, LLVMMul, a[0], b[0]), half);
    LLVMValueRef high = build_binary(ctx, LLVMMul, a[1], b[1]);
    for (int i = 0; i < 2; i++) {
        LLVMValueRef cross = build_binary(ctx, LLVMMul, a[i], b[!i]);
        middle = build_binary(ctx, LLVMAdd, cross, build_with(ctx, LLVMAnd, middle, mask));
        high = build_binary(ctx, LLVMAdd, high, build_with(ctx, LLVMLShr, middle, half));
    }
    return high;
}

static LLVMValueRef *build_product(struct pexe_context *ctx, LLVMValueRef *left,
                                   LLVMValueRef *right)
{
    size_t count = arrlenu(left);
    LLVMValueRef *result = nullptr, zero = LLVMConstNull(LLVMTypeOf(*left));
    for (size_t i = 0; i < count; i++)
        arrput(result, zero);
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef carry = zero;
        for (size_t j = 0; i + j < count; j++) {
            LLVMValueRef low = build_binary(ctx, LLVMMul, left[i], right[j]), carry_in = carry;
            carry = i + j + 1 < count ? build_high_product(ctx, left[i], right[j]) : zero;
            low = build_step(ctx, LLVMAdd, low, carry_in, &carry);
            result[i + j] = build_step(ctx, LLVMAdd, result[i + j], low, &carry);
        }
    }
    return result;
}

/* The bits that a shift brings in from the neighbouring limb. */
static LLVMValueRef build_spill(struct pexe_context *ctx, LLVMOpcode opcode, LLVMValueRef neighbour,
                                LLVMValueRef amount)
{
    unsigned width = lane_bits(ctx, LLVMTypeOf(neighbour));
    if (LLVMIsNull(amount))
        return amount;
    if (LLVMIsAConstantInt(amount))
        return build_with(ctx, opcode, neighbour, width - LLVMConstIntGetSExtValue(amount));
    /* Two steps, since a shift by the whole width is undefined. */
    LLVMValueRef rest = build_with(ctx, LLVMXor, amount, width - 1);
    return build_binary(ctx, opcode, build_with(ctx, opcode, neighbour, 1), rest);
}

static LLVMValueRef *build_shift(struct pexe_context *ctx, LLVMOpcode opcode, LLVMValueRef *value,
                                 LLVMValueRef amount)
{
    size_t count = arrlenu(value);
    unsigned width = lane_bits(ctx, LLVMTypeOf(amount));
    bool is_left = opcode == LLVMShl;
    LLVMValueRef fill = opcode == LLVMAShr ? build_with(ctx, LLVMAShr, arrlast(value), width - 1)
                                           : LLVMConstNull(LLVMTypeOf(amount));
    /* In this order, bits move towards the start. */
    LLVMValueRef *limbs = nullptr, *result = nullptr;
    for (size_t i = 0; i < count; i++)
        arrput(limbs, value[is_left ? count - 1 - i : i]);
    /* Selecting by a constant gives the same, but too slowly for thousands of limbs. */
    size_t known_step = LLVMIsAConstantInt(amount) ? LLVMConstIntGetZExtValue(amount) / width : 0;
    for (size_t i = 0; i < count; i++)
        limbs[i] = known_step < count - i ? limbs[i + known_step] : fill;
    for (size_t step = 1; step < count && !LLVMIsAConstantInt(amount); step *= 2) {
        LLVMValueRef moves = build_compare_with(
            ctx, LLVMIntNE, build_with(ctx, LLVMAnd, amount, (int64_t)(step * width)), 0);
        for (size_t i = 0; i < count; i++)
            limbs[i] =
                build_select(ctx, moves, i + step < count ? limbs[i + step] : fill, limbs[i]);
    }
    amount = build_with(ctx, LLVMAnd, amount, width - 1);
    arrsetlen(result, count);
    for (size_t i = 0; i < count; i++) {
        bool is_last = i + 1 == count;
        LLVMValueRef limb =
            build_binary(ctx, is_left || is_last ? opcode : LLVMLShr, limbs[i], amount);
        if (!is_last)
            limb =
                build_binary(ctx, LLVMOr, limb,
                             build_spill(ctx, is_left ? LLVMLShr : LLVMShl, limbs[i + 1], amount));
        result[is_left ? count - 1 - i : i] = limb;
    }
    arrfree(limbs);
    return result;
}

LLVMValueRef *build_limb_operation(struct pexe_context *ctx, LLVMOpcode opcode, LLVMValueRef *left,
                                   LLVMValueRef *right)
{
    if (arrlen(left) > 1 && (opcode == LLVMAdd || opcode == LLVMSub))
        return build_sum(ctx, opcode, left, right);
    if (arrlen(left) > 1 && opcode == LLVMMul)
        return build_product(ctx, left, right);
    if (arrlen(left) > 1 && (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr))
        return build_shift(ctx, opcode, left, *right);
    LLVMValueRef *result = nullptr;
    for (size_t i = 0; i < arrlenu(left); i++)
        arrput(result, build_binary(ctx, opcode, left[i], right[i]));
    return result;
}

bool is_signed_predicate(LLVMIntPredicate predicate)
{
    return predicate >= LLVMIntSGT;
}

LLVMValueRef build_limb_compare(struct pexe_context *ctx, LLVMIntPredicate predicate,
                                LLVMValueRef *left, LLVMValueRef *right)
{
    size_t count = arrlenu(left);
    if (count > 1 && (predicate == LLVMIntEQ || predicate == LLVMIntNE)) {
        LLVMValueRef differences = LLVMConstNull(LLVMTypeOf(*left));
        for (size_t i = 0; i < count; i++)
            differences = build_binary(ctx, LLVMOr, differences,
                                       build_binary(ctx, LLVMXor, left[i], right[i]));
        return build_compare_with(ctx, predicate, differences, 0);
    }
    LLVMIntPredicate without_sign =
        is_signed_predicate(predicate) ? predicate - LLVMIntSGT + LLVMIntUGT : predicate;
    LLVMValueRef result = nullptr;
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef here =
            build_compare(ctx, i + 1 == count ? predicate : without_sign, left[i], right[i]);
        result = i
            ? build_select(ctx, build_compare(ctx, LLVMIntEQ, left[i], right[i]), result, here)
            : here;
    }
    return result;
}
