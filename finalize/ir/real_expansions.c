/* CPUs disagree on the corner cases of these operations, so each is spelled out. */
#include <math.h>
#include <string.h>

#include "finalize/ir/expansions.h"

/* Zero for types wider than double. */
static int fraction_bits(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(lane_type(type))) {
    case LLVMBFloatTypeKind: return 7;
    case LLVMHalfTypeKind: return 10;
    case LLVMFloatTypeKind: return 23;
    case LLVMDoubleTypeKind: return 52;
    default: return 0;
    }
}

static LLVMValueRef add_flags(LLVMValueRef value, LLVMFastMathFlags flags)
{
    if (LLVMIsAInstruction(value))
        LLVMSetFastMathFlags(value, flags);
    return value;
}

static LLVMValueRef build_is_nan(struct pexe_context *ctx, LLVMValueRef value)
{
    return build_real_compare(ctx, LLVMRealUNO, value, value);
}

static LLVMValueRef expand_fmuladd(struct pexe_context *ctx, LLVMValueRef call,
                                   const LLVMValueRef *x)
{
    LLVMFastMathFlags flags = LLVMGetFastMathFlags(call) | LLVMFastMathAllowContract;
    LLVMValueRef product = add_flags(build_binary(ctx, LLVMFMul, x[0], x[1]), flags);
    return add_flags(build_binary(ctx, LLVMFAdd, product, x[2]), flags);
}

static LLVMValueRef expand_extreme(struct pexe_context *ctx, LLVMValueRef call,
                                   const LLVMValueRef *x)
{
    const char *name = intrinsic_name(call);
    bool is_maximum = has_prefix(name, "max"), prefers_numbers = strstr(name, "num");
    LLVMFastMathFlags flags = LLVMGetFastMathFlags(call);
    LLVMValueRef first_wins = add_flags(
        build_real_compare(ctx, is_maximum ? LLVMRealOGT : LLVMRealOLT, x[0], x[1]), flags);
    LLVMValueRef result = LLVMBuildSelect(ctx->builder, first_wins, x[0], x[1], "");
    add_flags(result, flags);
    if (!(flags & LLVMFastMathNoSignedZeros)) {
        /* Equal numbers differ at most in the sign of zero. */
        LLVMValueRef first_bits = build_bits_of(ctx, x[0]);
        LLVMValueRef merged =
            build_binary(ctx, is_maximum ? LLVMAnd : LLVMOr, first_bits, build_bits_of(ctx, x[1]));
        LLVMValueRef are_equal = build_real_compare(ctx, LLVMRealOEQ, x[0], x[1]);
        result = build_select(ctx, are_equal, build_bitcast(ctx, merged, LLVMTypeOf(call)), result);
    }
    if (flags & LLVMFastMathNoNaNs)
        return result;
    /* So far a NaN on either side gives the second operand. */
    return build_select(ctx, build_is_nan(ctx, x[prefers_numbers]), x[0], result);
}

static LLVMValueRef expand_rint(struct pexe_context *ctx, LLVMValueRef call, const LLVMValueRef *x)
{
    return build_intrinsic(ctx, "roundeven", LLVMTypeOf(call), VALUES(x[0]));
}

static LLVMValueRef expand_round(struct pexe_context *ctx, LLVMValueRef call, const LLVMValueRef *x)
{
    LLVMTypeRef type = LLVMTypeOf(call);
    if (!fraction_bits(type))
        return nullptr;
    /* With a full half, the sum for the number just below a half would round up to one. */
    LLVMValueRef almost_half = real_constant(type, 0.5 - ldexp(1, -fraction_bits(type) - 2));
    LLVMValueRef push = build_intrinsic(ctx, "copysign", type, VALUES(almost_half, x[0]));
    return build_intrinsic(ctx, "trunc", type, VALUES(build_binary(ctx, LLVMFAdd, x[0], push)));
}

static LLVMValueRef expand_round_to_integer(struct pexe_context *ctx, LLVMValueRef call,
                                            const LLVMValueRef *x)
{
    const char *rounding = strstr(intrinsic_name(call), "rint") ? "roundeven" : "round";
    LLVMValueRef rounded = build_intrinsic(ctx, rounding, LLVMTypeOf(x[0]), VALUES(x[0]));
    return build_lanewise(ctx, "fptosi.sat", LLVMTypeOf(call), VALUES(rounded));
}

static LLVMValueRef expand_saturating_cast(struct pexe_context *ctx, LLVMValueRef call,
                                           const LLVMValueRef *x)
{
    LLVMTypeRef type = LLVMTypeOf(call), real = LLVMTypeOf(x[0]);
    bool is_signed = is_intrinsic(call, "fptosi.sat");
    double bound = ldexp(1, (int)lane_bits(ctx, type) - is_signed);
    LLVMValueRef greatest = build_with(ctx, LLVMLShr, LLVMConstAllOnes(type), is_signed);
    LLVMValueRef result =
        LLVMBuildCast(ctx->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, x[0], type, "");
    LLVMValueRef is_high = build_real_compare(ctx, LLVMRealOGE, x[0], real_constant(real, bound));
    result = build_select(ctx, is_high, greatest, result);
    LLVMValueRef is_low =
        build_real_compare(ctx, LLVMRealOLE, x[0], real_constant(real, is_signed ? -bound : 0));
    result = build_select(ctx, is_low, LLVMConstNot(greatest), result);
    return build_select(ctx, build_is_nan(ctx, x[0]), LLVMConstNull(type), result);
}

/* The classes in the order of their magnitudes' bits. */
enum real_class { ZERO, SUBNORMAL, NORMAL, INFINITE, SIGNALLING, QUIET, CLASS_COUNT };

/* Is `bits`, less `sign`, in one of the classes of the set? */
static LLVMValueRef build_class_test(struct pexe_context *ctx, LLVMValueRef bits, int fraction,
                                     uint64_t sign, unsigned set)
{
    uint64_t end = UINT64_C(1) << (lane_bits(ctx, LLVMTypeOf(bits)) - 1);
    uint64_t unit = UINT64_C(1) << fraction, infinity = end - unit;
    const uint64_t starts[] = {0, 1, unit, infinity, infinity + 1, infinity + unit / 2, end};
    LLVMValueRef result = constant(shaped_like(LLVMTypeOf(bits), integer_type(ctx, 1)), 0);
    for (unsigned first = 0, last; first < CLASS_COUNT; first = last + 1) {
        for (last = first; set >> last & 1;)
            last++;
        if (last == first)
            continue;
        LLVMValueRef above = build_with(ctx, LLVMSub, bits, (int64_t)(sign + starts[first]));
        result = build_binary(
            ctx, LLVMOr, result,
            build_compare_with(ctx, LLVMIntULT, above, (int64_t)(starts[last] - starts[first])));
    }
    return result;
}

static LLVMValueRef expand_is_fpclass(struct pexe_context *ctx, LLVMValueRef call,
                                      const LLVMValueRef *x)
{
    (void)call;
    /* Each class's bit in LLVM's mask. */
    static const unsigned positive_bit[] = {6, 7, 8, 9, 0, 1}, negative_bit[] = {5, 4, 3, 2, 0, 1};
    int fraction = fraction_bits(LLVMTypeOf(x[0]));
    if (!fraction)
        return nullptr;
    unsigned mask = (unsigned)LLVMConstIntGetZExtValue(x[1]), positive = 0, negative = 0;
    for (unsigned i = 0; i < CLASS_COUNT; i++) {
        positive |= (mask >> positive_bit[i] & 1) << i;
        negative |= (mask >> negative_bit[i] & 1) << i;
    }
    if (positive == negative && positive == (1 << SIGNALLING | 1 << QUIET))
        return build_is_nan(ctx, x[0]);
    LLVMValueRef bits = build_bits_of(ctx, x[0]);
    uint64_t sign = UINT64_C(1) << (lane_bits(ctx, LLVMTypeOf(bits)) - 1);
    if (positive == negative)
        return build_class_test(ctx, build_with(ctx, LLVMAnd, bits, (int64_t)(sign - 1)), fraction,
                                0, positive);
    LLVMValueRef if_positive = build_class_test(ctx, bits, fraction, 0, positive);
    return build_binary(ctx, LLVMOr, if_positive,
                        build_class_test(ctx, bits, fraction, sign, negative));
}

static LLVMValueRef expand_canonicalize(struct pexe_context *ctx, LLVMValueRef call,
                                        const LLVMValueRef *x)
{
    return build_select(ctx, build_is_nan(ctx, x[0]), real_constant(LLVMTypeOf(call), NAN), x[0]);
}

const struct expansion real_expansions[] = {
    {"fmuladd", expand_fmuladd},
    {"minnum", expand_extreme},
    {"maxnum", expand_extreme},
    {"minimum", expand_extreme},
    {"maximum", expand_extreme},
    {"minimumnum", expand_extreme},
    {"maximumnum", expand_extreme},
    {"rint", expand_rint},
    {"nearbyint", expand_rint},
    {"round", expand_round},
    {"lrint", expand_round_to_integer},
    {"llrint", expand_round_to_integer},
    {"lround", expand_round_to_integer},
    {"llround", expand_round_to_integer},
    {"fptosi.sat", expand_saturating_cast},
    {"fptoui.sat", expand_saturating_cast},
    {"is.fpclass", expand_is_fpclass},
    {"canonicalize", expand_canonicalize},
    {nullptr, nullptr},
};
