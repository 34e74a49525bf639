/* Hold _Float16 and __bf16 values as their 16 bits, and compute in double. A double has more than
 * twice their precision, so rounding its result again gives the correctly rounded one.
 * Needs:   scalarise-vectors, expand-struct-regs, expand-atomics.
 * Ensures: no value has the type half or bfloat. */
#include <assert.h>
#include <math.h>

#include "finalize/ir/expansions.h"
#include "finalize/ir/splitter.h"

enum { SIGN = 0x8000, DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023 };

struct format {
    int fraction_bits, bias;
    int infinity;
};

static struct format format_of(LLVMTypeRef type)
{
    return is_kind(type, LLVMHalfTypeKind) ? (struct format){10, 15, 0x7c00}
                                           : (struct format){7, 127, 0x7f80};
}

static bool applies_to(const struct pexe_context *ctx, LLVMTypeRef type)
{
    (void)ctx;
    return is_kind(type, LLVMHalfTypeKind) || is_kind(type, LLVMBFloatTypeKind);
}

static LLVMTypeRef *part_types(const struct pexe_context *ctx, LLVMTypeRef type)
{
    (void)type;
    LLVMTypeRef *types = nullptr;
    arrput(types, integer_type(ctx, 16));
    return types;
}

static uint64_t bit_offset(const struct pexe_context *ctx, LLVMTypeRef type, unsigned part)
{
    return (uint64_t)part * lane_bits(ctx, type);
}

static LLVMValueRef *split(struct pexe_context *ctx, LLVMValueRef value, bool is_signed)
{
    (void)is_signed;
    LLVMValueRef *parts = nullptr;
    arrput(parts, build_bits_of(ctx, value));
    return parts;
}

static LLVMValueRef join(struct pexe_context *ctx, LLVMTypeRef type, const LLVMValueRef *parts)
{
    return build_bitcast(ctx, parts[0], type);
}

static LLVMValueRef build_to_double(struct pexe_context *ctx, struct format format,
                                    LLVMValueRef half)
{
    LLVMTypeRef real = LLVMDoubleTypeInContext(ctx->llvm);
    LLVMValueRef bits = build_resize(ctx, half, integer_type(ctx, 64), false);
    LLVMValueRef magnitude = build_with(ctx, LLVMAnd, bits, SIGN - 1);
    LLVMValueRef moved =
        build_with(ctx, LLVMShl, magnitude, DOUBLE_FRACTION_BITS - format.fraction_bits);
    /* Scaling corrects the exponent's bias, for subnormal numbers too. */
    LLVMValueRef finite = build_binary(ctx, LLVMFMul, build_bitcast(ctx, moved, real),
                                       real_constant(real, ldexp(1, DOUBLE_BIAS - format.bias)));
    LLVMValueRef special = build_with(ctx, LLVMOr, moved, INT64_C(0x7ff) << DOUBLE_FRACTION_BITS);
    LLVMValueRef is_finite = build_compare_with(ctx, LLVMIntULT, magnitude, format.infinity);
    LLVMValueRef result = build_select(ctx, is_finite, build_bits_of(ctx, finite), special);
    LLVMValueRef sign = build_with(ctx, LLVMShl, build_with(ctx, LLVMAnd, bits, SIGN), 48);
    return build_bitcast(ctx, build_binary(ctx, LLVMOr, result, sign), real);
}

static LLVMValueRef build_from_double(struct pexe_context *ctx, struct format format,
                                      LLVMValueRef value)
{
    LLVMTypeRef real = LLVMTypeOf(value);
    int dropped = DOUBLE_FRACTION_BITS - format.fraction_bits;
    LLVMValueRef bits = build_bits_of(ctx, value);
    LLVMValueRef magnitude = build_with(ctx, LLVMAnd, bits, INT64_MAX);
    LLVMValueRef absolute = build_bitcast(ctx, magnitude, real);

    /* Adding just under a half, and one more if the last bit kept is odd, rounds to even. */
    LLVMValueRef odd = build_with(ctx, LLVMAnd, build_with(ctx, LLVMLShr, magnitude, dropped), 1);
    int64_t rebias = (int64_t)(DOUBLE_BIAS - format.bias) << DOUBLE_FRACTION_BITS;
    LLVMValueRef result =
        build_with(ctx, LLVMAdd, magnitude, (INT64_C(1) << (dropped - 1)) - 1 - rebias);
    result = build_with(ctx, LLVMLShr, build_binary(ctx, LLVMAdd, result, odd), dropped);
    LLVMValueRef infinity = constant(LLVMTypeOf(bits), format.infinity);
    result = build_select(ctx, build_compare(ctx, LLVMIntULT, result, infinity), result, infinity);

    /* Next to this number, a double's last bit is worth the smallest subnormal. */
    LLVMValueRef anchor = real_constant(real, ldexp(1, 1 - format.bias + dropped));
    LLVMValueRef subnormal = build_bits_of(ctx, build_binary(ctx, LLVMFAdd, absolute, anchor));
    LLVMValueRef smallest_normal = real_constant(real, ldexp(1, 1 - format.bias));
    result = build_select(ctx, build_real_compare(ctx, LLVMRealOLT, absolute, smallest_normal),
                          subnormal, result);
    LLVMValueRef nan =
        constant(LLVMTypeOf(bits), format.infinity | 1 << (format.fraction_bits - 1));
    result = build_select(ctx, build_real_compare(ctx, LLVMRealUNO, value, value), nan, result);
    LLVMValueRef sign = build_with(ctx, LLVMAnd, build_with(ctx, LLVMLShr, bits, 48), SIGN);
    return build_resize(ctx, build_binary(ctx, LLVMOr, result, sign), integer_type(ctx, 16), false);
}

/* Each conversion is a function, being too long to repeat. */
static LLVMValueRef convert(struct pexe_context *ctx, LLVMTypeRef type, LLVMValueRef value)
{
    bool extends = !is_real(LLVMTypeOf(value));
    char *name = format_string("%s.%s", is_kind(type, LLVMHalfTypeKind) ? "half" : "bfloat",
                               extends ? "to.double" : "from.double");
    LLVMValueRef function = find_definition(ctx->module, name);
    if (!function) {
        struct pexe_context inner = *ctx;
        inner.builder = LLVMCreateBuilderInContext(ctx->llvm);
        LLVMTypeRef from = LLVMTypeOf(value);
        LLVMTypeRef to = extends ? LLVMDoubleTypeInContext(ctx->llvm) : integer_type(ctx, 16);
        function = begin_helper(&inner, name, LLVMFunctionType(to, &from, 1, false));
        add_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
        LLVMBuildRet(inner.builder,
                     (extends ? build_to_double : build_from_double)(&inner, format_of(type),
                                                                     LLVMGetParam(function, 0)));
        LLVMDisposeBuilder(inner.builder);
    }
    free(name);
    return build_call(ctx, function, VALUES(value));
}

static LLVMValueRef compute_in_double(struct pexe_context *ctx, struct splitter *splitter,
                                      LLVMValueRef instruction)
{
    LLVMValueRef *operands = nullptr;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction) - is_call(instruction);
         i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        LLVMTypeRef type = LLVMTypeOf(operand);
        arrput(operands,
               applies_to(ctx, type) ? convert(ctx, type, *parts_of(splitter, operand)) : operand);
    }
    assert(operands);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMTypeRef wide = applies_to(ctx, type) ? LLVMDoubleTypeInContext(ctx->llvm) : type;
    LLVMValueRef result;
    if (LLVMIsAFPExtInst(instruction) || LLVMIsAFPTruncInst(instruction))
        result = LLVMBuildFPCast(ctx->builder, operands[0], wide, "");
    else if (is_call(instruction))
        result = build_lanewise(ctx, intrinsic_name(instruction), wide, operands,
                                (unsigned)arrlenu(operands));
    else
        result = build_like(ctx, instruction, wide, operands);
    arrfree(operands);
    return wide == type ? result : convert(ctx, type, result);
}

static LLVMValueRef expand_bitcast(struct pexe_context *ctx, struct splitter *splitter,
                                   LLVMValueRef cast)
{
    LLVMTypeRef type = applies_to(ctx, LLVMTypeOf(cast)) ? integer_type(ctx, 16) : LLVMTypeOf(cast);
    return build_bitcast(ctx, *operand_parts(splitter, cast, 0), type);
}

static bool expand(struct pexe_context *ctx, struct splitter *splitter, LLVMValueRef instruction)
{
    LLVMValueRef result;
    if (LLVMIsALoadInst(instruction))
        result = build_load(ctx, integer_type(ctx, 16), place_of(instruction));
    else if (LLVMIsAStoreInst(instruction))
        result = build_store(ctx, *operand_parts(splitter, instruction, 0), place_of(instruction));
    else if (LLVMIsABitCastInst(instruction))
        result = expand_bitcast(ctx, splitter, instruction);
    else if (LLVMIsAUnaryOperator(instruction))
        result = build_with(ctx, LLVMXor, *operand_parts(splitter, instruction, 0), SIGN);
    else if (LLVMIsABinaryOperator(instruction) || LLVMIsACmpInst(instruction)
             || LLVMIsACastInst(instruction) || is_lanewise_intrinsic(intrinsic_name(instruction)))
        result = compute_in_double(ctx, splitter, instruction);
    else
        return false;
    set_whole(splitter, instruction, result);
    return true;
}

/* These look at the bits, which differ in a double. */
static bool reduce(struct pexe_context *ctx, LLVMValueRef instruction)
{
    return is_intrinsic(instruction, "is.fpclass") && expand_intrinsic(ctx, instruction);
}

static void lower_half(struct pexe_context *ctx)
{
    static const struct splitting splitting = {
        .representation = {applies_to, part_types, split, join, 0},
        .expand = expand,
        .reduce = reduce,
        .bit_offset = bit_offset,
    };
    split_values(ctx, &splitting);
}

const struct pexe_pass lower_half_pass = {
    .name = "lower-half",
    .description = "Hold 16-bit reals as integers, and compute with them in double",
    .prerequisites = PREREQUISITES("expand-atomics", "scalarise-vectors"),
    .run_on_module = lower_half,
};
