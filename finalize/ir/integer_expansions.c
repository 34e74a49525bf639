#include <string.h>

#include "finalize/ir/expansions.h"
#include "finalize/ir/slices.h"

static bool is_signed_variant(LLVMValueRef call)
{
    return *intrinsic_name(call) == 's';
}

static LLVMValueRef build_is_negative(struct pexe_context *ctx, LLVMValueRef value)
{
    return build_compare_with(ctx, LLVMIntSLT, value, 0);
}

static LLVMValueRef expand_extreme(struct pexe_context *ctx, LLVMValueRef call,
                                   const LLVMValueRef *x)
{
    LLVMValueRef is_less =
        build_compare(ctx, is_signed_variant(call) ? LLVMIntSLT : LLVMIntULT, x[0], x[1]);
    bool is_maximum = strstr(intrinsic_name(call), "max");
    return build_select(ctx, is_less, x[is_maximum], x[!is_maximum]);
}

static LLVMValueRef expand_abs(struct pexe_context *ctx, LLVMValueRef call, const LLVMValueRef *x)
{
    (void)call;
    return build_negate_if(ctx, build_is_negative(ctx, x[0]), x[0]);
}

static LLVMValueRef expand_three_way(struct pexe_context *ctx, LLVMValueRef call,
                                     const LLVMValueRef *x)
{
    LLVMIntPredicate less = is_signed_variant(call) ? LLVMIntSLT : LLVMIntULT;
    LLVMValueRef above =
        build_resize(ctx, build_compare(ctx, less, x[1], x[0]), LLVMTypeOf(call), false);
    LLVMValueRef below =
        build_resize(ctx, build_compare(ctx, less, x[0], x[1]), LLVMTypeOf(call), false);
    return build_binary(ctx, LLVMSub, above, below);
}

/* The least signed value if `value` is negative, else the greatest. */
static LLVMValueRef build_signed_limit(struct pexe_context *ctx, LLVMValueRef value)
{
    LLVMValueRef greatest = build_with(ctx, LLVMLShr, LLVMConstAllOnes(LLVMTypeOf(value)), 1);
    return build_select(ctx, build_is_negative(ctx, value), LLVMConstNot(greatest), greatest);
}

static LLVMValueRef expand_saturating_sum(struct pexe_context *ctx, LLVMValueRef call,
                                          const LLVMValueRef *x)
{
    bool adds = strstr(intrinsic_name(call), "add"), is_signed = is_signed_variant(call);
    struct checked sum = build_checked_sum(ctx, is_signed, adds ? LLVMAdd : LLVMSub, x[0], x[1]);
    LLVMValueRef limit =
        is_signed ? build_signed_limit(ctx, x[0]) : constant(LLVMTypeOf(call), adds ? -1 : 0);
    return build_select(ctx, sum.overflow, limit, sum.result);
}

static LLVMValueRef expand_saturating_shift(struct pexe_context *ctx, LLVMValueRef call,
                                            const LLVMValueRef *x)
{
    bool is_signed = is_signed_variant(call);
    LLVMValueRef shifted = build_binary(ctx, LLVMShl, x[0], x[1]);
    LLVMValueRef back = build_binary(ctx, is_signed ? LLVMAShr : LLVMLShr, shifted, x[1]);
    LLVMValueRef limit = is_signed ? build_signed_limit(ctx, x[0]) : constant(LLVMTypeOf(call), -1);
    return build_select(ctx, build_compare(ctx, LLVMIntEQ, back, x[0]), shifted, limit);
}

static LLVMValueRef expand_funnel_shift(struct pexe_context *ctx, LLVMValueRef call,
                                        const LLVMValueRef *x)
{
    unsigned bits = lane_bits(ctx, LLVMTypeOf(call));
    bool is_right = is_intrinsic(call, "fshr");
    LLVMOpcode along = is_right ? LLVMLShr : LLVMShl, against = is_right ? LLVMShl : LLVMLShr;
    LLVMValueRef amount = bits & (bits - 1) ? build_with(ctx, LLVMURem, x[2], bits)
                                            : build_with(ctx, LLVMAnd, x[2], bits - 1);
    /* Two steps, since a shift by the whole width is undefined. */
    LLVMValueRef rest = build_binary(ctx, LLVMSub, constant(LLVMTypeOf(call), bits - 1), amount);
    LLVMValueRef filling =
        build_binary(ctx, against, build_with(ctx, against, x[!is_right], 1), rest);
    return build_binary(ctx, LLVMOr, build_binary(ctx, along, x[is_right], amount), filling);
}

/* The value as integers that a machine has, and that are not of its own width. Lowest first. */
static LLVMValueRef *build_pieces(struct pexe_context *ctx, LLVMValueRef value)
{
    unsigned bits = lane_bits(ctx, LLVMTypeOf(value)), width = bits < 32 || bits == 64 ? 32 : 64;
    LLVMValueRef *whole = nullptr;
    arrput(whole, value);
    LLVMValueRef *pieces = build_slices(ctx, whole, bits, integer_type(ctx, width),
                                        (unsigned)round_up(bits, width) / width);
    arrfree(whole);
    return pieces;
}

static LLVMValueRef expand_zero_count(struct pexe_context *ctx, LLVMValueRef call,
                                      const LLVMValueRef *x)
{
    LLVMValueRef *pieces = build_pieces(ctx, x[0]);
    LLVMTypeRef type = LLVMTypeOf(pieces[0]);
    int64_t bits = lane_bits(ctx, LLVMTypeOf(call)), width = lane_bits(ctx, type);
    bool is_leading = is_intrinsic(call, "ctlz");
    LLVMValueRef count = constant(type, bits), zero_is_poison = constant(integer_type(ctx, 1), 1);
    for (int64_t step = 0; step < arrlen(pieces); step++) {
        int64_t i = is_leading ? step : arrlen(pieces) - 1 - step;
        LLVMValueRef within =
            build_intrinsic(ctx, intrinsic_name(call), type, VALUES(pieces[i], zero_is_poison));
        within = build_with(ctx, LLVMAdd, within, is_leading ? bits - (i + 1) * width : i * width);
        count = build_select(ctx, build_compare_with(ctx, LLVMIntEQ, pieces[i], 0), count, within);
    }
    arrfree(pieces);
    return build_resize(ctx, count, LLVMTypeOf(call), false);
}

static LLVMValueRef expand_ctpop(struct pexe_context *ctx, LLVMValueRef call, const LLVMValueRef *x)
{
    LLVMValueRef *pieces = build_pieces(ctx, x[0]), count = LLVMConstNull(LLVMTypeOf(pieces[0]));
    for (size_t i = 0; i < arrlenu(pieces); i++)
        count = build_binary(ctx, LLVMAdd, count,
                             build_intrinsic(ctx, "ctpop", LLVMTypeOf(count), VALUES(pieces[i])));
    arrfree(pieces);
    return build_resize(ctx, count, LLVMTypeOf(call), false);
}

static LLVMValueRef expand_reversal(struct pexe_context *ctx, LLVMValueRef call,
                                    const LLVMValueRef *x)
{
    LLVMValueRef *pieces = build_pieces(ctx, x[0]), *reversed = nullptr;
    LLVMTypeRef type = LLVMTypeOf(pieces[0]);
    for (size_t i = arrlenu(pieces); i-- > 0;)
        arrput(reversed, build_intrinsic(ctx, intrinsic_name(call), type, VALUES(pieces[i])));
    unsigned padded = (unsigned)arrlenu(pieces) * lane_bits(ctx, type);
    LLVMValueRef *whole =
        build_slices(ctx, reversed, lane_bits(ctx, type), integer_type(ctx, padded), 1);
    LLVMValueRef result =
        build_with(ctx, LLVMLShr, *whole, padded - lane_bits(ctx, LLVMTypeOf(call)));
    arrfree(pieces);
    arrfree(reversed);
    arrfree(whole);
    return build_resize(ctx, result, LLVMTypeOf(call), false);
}

struct checked build_checked_sum(struct pexe_context *ctx, bool is_signed, LLVMOpcode opcode,
                                 LLVMValueRef left, LLVMValueRef right)
{
    LLVMValueRef result = build_binary(ctx, opcode, left, right);
    if (!is_signed && (LLVMIsNull(right) || (LLVMIsNull(left) && opcode == LLVMAdd)))
        return (struct checked){result,
                                constant(shaped_like(LLVMTypeOf(left), integer_type(ctx, 1)), 0)};
    if (!is_signed)
        return (struct checked){result,
                                opcode == LLVMAdd ? build_compare(ctx, LLVMIntULT, result, left)
                                                  : build_compare(ctx, LLVMIntULT, left, right)};
    /* Without overflow, the result is below the left operand just when the right one says so. */
    LLVMValueRef fell = build_compare(ctx, LLVMIntSLT, result, left);
    LLVMValueRef should_fall =
        build_compare_with(ctx, opcode == LLVMAdd ? LLVMIntSLT : LLVMIntSGT, right, 0);
    return (struct checked){result, build_binary(ctx, LLVMXor, fell, should_fall)};
}

const struct expansion integer_expansions[] = {
    {"smin", expand_extreme},
    {"smax", expand_extreme},
    {"umin", expand_extreme},
    {"umax", expand_extreme},
    {"abs", expand_abs},
    {"scmp", expand_three_way},
    {"ucmp", expand_three_way},
    {"sadd.sat", expand_saturating_sum},
    {"uadd.sat", expand_saturating_sum},
    {"ssub.sat", expand_saturating_sum},
    {"usub.sat", expand_saturating_sum},
    {"sshl.sat", expand_saturating_shift},
    {"ushl.sat", expand_saturating_shift},
    {"fshl", expand_funnel_shift},
    {"fshr", expand_funnel_shift},
    {"ctlz", expand_zero_count},
    {"cttz", expand_zero_count},
    {"ctpop", expand_ctpop},
    {"bswap", expand_reversal},
    {"bitreverse", expand_reversal},
    {nullptr, nullptr},
};
