#include <string.h>

#include "finalize/ir/expansions.h"

#define PREFIX "vector.reduce."

static LLVMValueRef combine(struct pexe_context *ctx, LLVMValueRef call, LLVMValueRef left,
                            LLVMValueRef right)
{
    static const struct {
        const char *name;
        LLVMOpcode opcode;
        const char *intrinsic;
    } operations[] = {
        {"add", LLVMAdd, nullptr},   {"mul", LLVMMul, nullptr},  {"and", LLVMAnd, nullptr},
        {"or", LLVMOr, nullptr},     {"xor", LLVMXor, nullptr},  {"fadd", LLVMFAdd, nullptr},
        {"fmul", LLVMFMul, nullptr}, {"smin", 0, "smin"},        {"smax", 0, "smax"},
        {"umin", 0, "umin"},         {"umax", 0, "umax"},        {"fmin", 0, "minnum"},
        {"fmax", 0, "maxnum"},       {"fminimum", 0, "minimum"}, {"fmaximum", 0, "maximum"},
    };
    size_t i = 0;
    while (strcmp(operations[i].name, intrinsic_name(call) + strlen(PREFIX)) != 0)
        i++;
    LLVMValueRef result = operations[i].opcode
        ? LLVMBuildBinOp(ctx->builder, operations[i].opcode, left, right, "")
        : build_intrinsic(ctx, operations[i].intrinsic, LLVMTypeOf(left), VALUES(left, right));
    copy_fast_math_flags(result, call);
    return result;
}

/* Sums and products of reals have a first value, and go lane by lane so that the order is fixed. */
static LLVMValueRef expand_reduction(struct pexe_context *ctx, LLVMValueRef call,
                                     const LLVMValueRef *x)
{
    bool has_start = LLVMGetNumArgOperands(call) == 2;
    bool is_ordered = has_start && !(LLVMGetFastMathFlags(call) & LLVMFastMathAllowReassoc);
    LLVMValueRef vector = x[has_start], result = has_start ? x[0] : nullptr;
    unsigned count = member_count(LLVMTypeOf(vector));
    while (!is_ordered && count > 2 && count % 2 == 0) {
        count /= 2;
        LLVMValueRef low = build_lane_range(ctx, vector, 0, count);
        vector = combine(ctx, call, low, build_lane_range(ctx, vector, count, count));
    }
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef lane = build_extract(ctx, vector, i);
        result = result ? combine(ctx, call, result, lane) : lane;
    }
    return result;
}

#define REDUCTION(name) {PREFIX #name, expand_reduction}

const struct expansion reduction_expansions[] = {
    REDUCTION(add),  REDUCTION(mul),      REDUCTION(and),      REDUCTION(or),
    REDUCTION(xor),  REDUCTION(fadd),     REDUCTION(fmul),     REDUCTION(smin),
    REDUCTION(smax), REDUCTION(umin),     REDUCTION(umax),     REDUCTION(fmin),
    REDUCTION(fmax), REDUCTION(fminimum), REDUCTION(fmaximum), {nullptr, nullptr},
};
