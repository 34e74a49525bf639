#include "finalize/ir/wide_operations.h"

#include "finalize/ir/calls.h"

enum { FRACTION_BITS = 52, BIAS = 1023 }; /* Of a double. */
/* The code of a product that is spelled out grows with the square of its width. */
enum { WIDEST_PLAIN_PRODUCT = 512 };

static LLVMValueRef build_leading_zeros(struct pexe_context *ctx, LLVMValueRef value)
{
    LLVMValueRef count = build_intrinsic(ctx, "ctlz", LLVMTypeOf(value),
                                         VALUES(value, constant(integer_type(ctx, 1), 0)));
    return build_resize(ctx, count, integer_type(ctx, 32), false);
}

static LLVMValueRef build_at_least_zero(struct pexe_context *ctx, LLVMValueRef value)
{
    return build_select(ctx, build_compare_with(ctx, LLVMIntSLT, value, 0),
                        LLVMConstNull(LLVMTypeOf(value)), value);
}

static LLVMValueRef build_shift_by(struct pexe_context *ctx, LLVMOpcode opcode, LLVMValueRef value,
                                   LLVMValueRef amount)
{
    return build_binary(ctx, opcode, value, build_resize(ctx, amount, LLVMTypeOf(value), false));
}

static LLVMValueRef build_loop_value(struct pexe_context *ctx, LLVMValueRef first,
                                     LLVMBasicBlockRef from)
{
    LLVMValueRef phi = LLVMBuildPhi(ctx->builder, LLVMTypeOf(first), "");
    LLVMAddIncoming(phi, &first, &from, 1);
    return phi;
}

static LLVMValueRef continue_with(struct pexe_context *ctx, LLVMValueRef phi, LLVMValueRef next)
{
    LLVMBasicBlockRef loop = LLVMGetInsertBlock(ctx->builder);
    LLVMAddIncoming(phi, &next, &loop, 1);
    return next;
}

/* One round for each bit that the quotient can have. */
static void build_long_division(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMValueRef dividend = LLVMGetParam(function, 0), divisor = LLVMGetParam(function, 1);
    LLVMTypeRef type = LLVMTypeOf(dividend);
    LLVMValueRef room = build_leading_zeros(ctx, divisor);
    room = build_at_least_zero(
        ctx, build_binary(ctx, LLVMSub, room, build_leading_zeros(ctx, dividend)));
    LLVMValueRef aligned = build_shift_by(ctx, LLVMShl, divisor, room);
    LLVMBasicBlockRef start = LLVMGetInsertBlock(ctx->builder);
    LLVMBasicBlockRef loop = add_block(ctx, function), done = add_block(ctx, function);
    LLVMBuildBr(ctx->builder, loop);

    position_at_end(ctx, loop);
    LLVMValueRef rounds = build_loop_value(ctx, room, start);
    LLVMValueRef step = build_loop_value(ctx, aligned, start);
    LLVMValueRef remainder = build_loop_value(ctx, dividend, start);
    LLVMValueRef quotient = build_loop_value(ctx, LLVMConstNull(type), start);
    LLVMValueRef fits = build_compare(ctx, LLVMIntUGE, remainder, step);
    LLVMValueRef reduced = build_binary(ctx, LLVMSub, remainder, step);
    remainder = continue_with(ctx, remainder, build_select(ctx, fits, reduced, remainder));
    LLVMValueRef doubled = build_with(ctx, LLVMShl, quotient, 1);
    quotient = continue_with(
        ctx, quotient, build_binary(ctx, LLVMOr, doubled, build_resize(ctx, fits, type, false)));
    continue_with(ctx, step, build_with(ctx, LLVMLShr, step, 1));
    continue_with(ctx, rounds, build_with(ctx, LLVMSub, rounds, 1));
    LLVMBuildCondBr(ctx->builder, build_compare_with(ctx, LLVMIntEQ, rounds, 0), done, loop);

    position_at_end(ctx, done);
    LLVMBuildRet(ctx->builder, build_select(ctx, LLVMGetParam(function, 2), remainder, quotient));
}

/* Small operands take the CPU's division, and so does a zero divisor, for the sake of its signal.
 */
static void define_division(struct pexe_context *ctx, LLVMValueRef function, unsigned limb_bits)
{
    LLVMValueRef dividend = LLVMGetParam(function, 0), divisor = LLVMGetParam(function, 1);
    LLVMValueRef high =
        build_with(ctx, LLVMLShr, build_binary(ctx, LLVMOr, dividend, divisor), limb_bits);
    LLVMValueRef are_small = build_compare_with(ctx, LLVMIntEQ, high, 0);
    LLVMBasicBlockRef small = add_block(ctx, function), large = add_block(ctx, function);
    LLVMBuildCondBr(
        ctx->builder,
        build_binary(ctx, LLVMOr, are_small, build_compare_with(ctx, LLVMIntEQ, divisor, 0)), small,
        large);
    position_at_end(ctx, small);
    LLVMValueRef left = build_resize(ctx, dividend, integer_type(ctx, limb_bits), false);
    LLVMValueRef right = build_resize(ctx, divisor, integer_type(ctx, limb_bits), false);
    LLVMValueRef quotient = build_binary(ctx, LLVMUDiv, left, right);
    LLVMValueRef remainder = build_binary(ctx, LLVMURem, left, right);
    LLVMValueRef result = build_select(ctx, LLVMGetParam(function, 2), remainder, quotient);
    LLVMBuildRet(ctx->builder, build_resize(ctx, result, LLVMTypeOf(dividend), false));
    position_at_end(ctx, large);
    build_long_division(ctx, function);
}

/* An unsigned (dividend, divisor, i1 wants the remainder). */
static LLVMValueRef find_division(struct pexe_context *ctx, LLVMTypeRef type, unsigned limb_bits)
{
    LLVMTypeRef parameters[] = {type, type, integer_type(ctx, 1)};
    LLVMTypeRef signature = LLVMFunctionType(type, parameters, COUNT_OF(parameters), false);
    char *name = format_string("divide.%u", lane_bits(ctx, type));
    LLVMValueRef function = find_definition(ctx->module, name);
    if (function && LLVMGlobalGetValueType(function) != signature) {
        LLVMSetValueName2(function, "", 0); /* An earlier run has split it. */
        function = nullptr;
    }
    if (!function) {
        function = begin_helper(ctx, name, signature);
        add_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
        define_division(ctx, function, limb_bits);
    }
    free(name);
    return function;
}

static LLVMValueRef build_is_negative_if(struct pexe_context *ctx, bool is_signed,
                                         LLVMValueRef value)
{
    return is_signed ? build_compare_with(ctx, LLVMIntSLT, value, 0)
                     : constant(integer_type(ctx, 1), 0);
}

static LLVMValueRef reduce_division(struct pexe_context *ctx, LLVMValueRef division,
                                    unsigned limb_bits)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    bool is_remainder = opcode == LLVMURem || opcode == LLVMSRem;
    LLVMValueRef function = find_division(ctx, LLVMTypeOf(division), limb_bits);
    position_before(ctx, division);
    LLVMValueRef is_negative[2], magnitude[2];
    for (unsigned i = 0; i < 2; i++) {
        is_negative[i] = build_is_negative_if(ctx, is_signed, LLVMGetOperand(division, i));
        magnitude[i] = build_negate_if(ctx, is_negative[i], LLVMGetOperand(division, i));
    }
    LLVMValueRef result = build_call(
        ctx, function,
        VALUES(magnitude[0], magnitude[1], constant(integer_type(ctx, 1), is_remainder)));
    return build_negate_if(
        ctx,
        is_remainder ? is_negative[0] : build_binary(ctx, LLVMXor, is_negative[0], is_negative[1]),
        result);
}

static struct place build_word(struct pexe_context *ctx, LLVMValueRef words, LLVMValueRef index)
{
    return (struct place){LLVMBuildGEP2(ctx->builder, integer_type(ctx, 32), words, &index, 1, ""),
                          4, false};
}

static LLVMValueRef load_word(struct pexe_context *ctx, struct place word)
{
    return build_resize(ctx, build_load(ctx, integer_type(ctx, 32), word), integer_type(ctx, 64),
                        false);
}

/* (sum, left, right, count) adds the product of two numbers of `count` 32-bit words to a third. */
static void define_multiplication(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMValueRef count = LLVMGetParam(function, 3);
    LLVMBasicBlockRef start = LLVMGetInsertBlock(ctx->builder), row = add_block(ctx, function);
    LLVMBasicBlockRef column = add_block(ctx, function), next = add_block(ctx, function);
    LLVMBasicBlockRef done = add_block(ctx, function);
    LLVMBuildBr(ctx->builder, row);
    position_at_end(ctx, row);
    LLVMValueRef i = build_loop_value(ctx, constant_i32(ctx, 0), start);
    LLVMValueRef factor = load_word(ctx, build_word(ctx, LLVMGetParam(function, 1), i));
    LLVMBuildBr(ctx->builder, column);

    position_at_end(ctx, column);
    LLVMValueRef k = build_loop_value(ctx, i, row);
    LLVMValueRef carry = build_loop_value(ctx, constant(integer_type(ctx, 64), 0), row);
    struct place other =
        build_word(ctx, LLVMGetParam(function, 2), build_binary(ctx, LLVMSub, k, i));
    struct place sum = build_word(ctx, LLVMGetParam(function, 0), k);
    LLVMValueRef total = build_binary(ctx, LLVMMul, factor, load_word(ctx, other));
    total = build_binary(ctx, LLVMAdd, total, load_word(ctx, sum));
    total = build_binary(ctx, LLVMAdd, total, carry);
    build_store(ctx, build_resize(ctx, total, integer_type(ctx, 32), false), sum);
    continue_with(ctx, carry, build_with(ctx, LLVMLShr, total, 32));
    k = continue_with(ctx, k, build_with(ctx, LLVMAdd, k, 1));
    LLVMBuildCondBr(ctx->builder, build_compare(ctx, LLVMIntULT, k, count), column, next);

    position_at_end(ctx, next);
    i = continue_with(ctx, i, build_with(ctx, LLVMAdd, i, 1));
    LLVMBuildCondBr(ctx->builder, build_compare(ctx, LLVMIntULT, i, count), row, done);
    position_at_end(ctx, done);
    LLVMBuildRetVoid(ctx->builder);
}

static LLVMValueRef reduce_product(struct pexe_context *ctx, LLVMValueRef product)
{
    static const char name[] = "multiply.words";
    LLVMValueRef function = find_definition(ctx->module, name);
    if (!function) {
        LLVMTypeRef words = pointer_type(ctx);
        LLVMTypeRef parameters[] = {words, words, words, integer_type(ctx, 32)};
        function = begin_helper(ctx, name,
                                LLVMFunctionType(LLVMVoidTypeInContext(ctx->llvm), parameters,
                                                 COUNT_OF(parameters), false));
        add_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
        define_multiplication(ctx, function);
    }
    position_before(ctx, product);
    unsigned bits = (unsigned)round_up(lane_bits(ctx, LLVMTypeOf(product)), 32);
    LLVMTypeRef padded = integer_type(ctx, bits);
    LLVMValueRef values[] = {LLVMConstNull(padded), LLVMGetOperand(product, 0),
                             LLVMGetOperand(product, 1)};
    struct place places[COUNT_OF(values)];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        places[i] = build_local(ctx, LLVMArrayType2(integer_type(ctx, 32), bits / 32), 8);
        build_store(ctx, build_resize(ctx, values[i], padded, false), places[i]);
    }
    build_call(ctx, function,
               VALUES(places[0].address, places[1].address, places[2].address,
                      constant_i32(ctx, bits / 32)));
    return build_resize(ctx, build_load(ctx, padded, places[0]), LLVMTypeOf(product), false);
}

static LLVMValueRef build_to_integer(struct pexe_context *ctx, LLVMValueRef real, LLVMTypeRef type)
{
    const int64_t unit = INT64_C(1) << FRACTION_BITS;
    LLVMValueRef bits = build_bits_of(
        ctx, LLVMBuildFPCast(ctx->builder, real, LLVMDoubleTypeInContext(ctx->llvm), ""));
    LLVMValueRef digits = build_with(ctx, LLVMOr, build_with(ctx, LLVMAnd, bits, unit - 1), unit);
    LLVMValueRef exponent = build_resize(ctx, build_with(ctx, LLVMLShr, bits, FRACTION_BITS),
                                         integer_type(ctx, 32), false);
    exponent = build_with(ctx, LLVMSub, build_with(ctx, LLVMAnd, exponent, 2 * BIAS + 1),
                          BIAS + FRACTION_BITS);

    LLVMValueRef down = build_at_least_zero(ctx, LLVMBuildNeg(ctx->builder, exponent, ""));
    down = build_select(ctx, build_compare_with(ctx, LLVMIntSLT, down, 63), down,
                        constant_i32(ctx, 63));
    LLVMValueRef whole =
        build_resize(ctx, build_shift_by(ctx, LLVMLShr, digits, down), type, false);
    whole = build_shift_by(ctx, LLVMShl, whole, build_at_least_zero(ctx, exponent));
    return build_negate_if(ctx, build_compare_with(ctx, LLVMIntSLT, bits, 0), whole);
}

static LLVMValueRef build_rounded(struct pexe_context *ctx, LLVMValueRef value, LLVMTypeRef limb,
                                  LLVMTypeRef type)
{
    return LLVMBuildUIToFP(ctx->builder, build_resize(ctx, value, limb, false), type, "");
}

static LLVMValueRef build_unsigned_to_real(struct pexe_context *ctx, LLVMValueRef value,
                                           LLVMTypeRef type, unsigned limb_bits)
{
    LLVMTypeRef limb = integer_type(ctx, limb_bits), real = LLVMDoubleTypeInContext(ctx->llvm);
    if (type == real && limb_bits == 32) { /* Both halves are exact, so only the sum rounds. */
        LLVMValueRef high = build_rounded(ctx, build_with(ctx, LLVMLShr, value, 32), limb, real);
        high = build_binary(ctx, LLVMFMul, high, real_constant(real, 0x1p32));
        return build_binary(ctx, LLVMFAdd, high, build_rounded(ctx, value, limb, real));
    }
    /* The leading limb's worth of bits rounds as the whole does, if its last bit stands for the
     * rest. */
    LLVMValueRef excess = constant_i32(ctx, lane_bits(ctx, LLVMTypeOf(value)) - limb_bits);
    excess = build_at_least_zero(
        ctx, build_binary(ctx, LLVMSub, excess, build_leading_zeros(ctx, value)));
    LLVMValueRef leading = build_shift_by(ctx, LLVMLShr, value, excess);
    LLVMValueRef is_inexact =
        build_compare(ctx, LLVMIntNE, build_shift_by(ctx, LLVMShl, leading, excess), value);
    leading =
        build_binary(ctx, LLVMOr, leading, build_resize(ctx, is_inexact, LLVMTypeOf(value), false));
    LLVMValueRef rounded =
        LLVMBuildFPCast(ctx->builder, build_rounded(ctx, leading, limb, type), real, "");

    excess = build_select(ctx, build_compare_with(ctx, LLVMIntSLT, excess, BIAS), excess,
                          constant_i32(ctx, BIAS));
    LLVMValueRef scale =
        build_resize(ctx, build_with(ctx, LLVMAdd, excess, BIAS), integer_type(ctx, 64), false);
    scale = build_bitcast(ctx, build_with(ctx, LLVMShl, scale, FRACTION_BITS), real);
    return LLVMBuildFPCast(ctx->builder, build_binary(ctx, LLVMFMul, rounded, scale), type, "");
}

static LLVMValueRef build_to_real(struct pexe_context *ctx, LLVMValueRef cast, unsigned limb_bits)
{
    LLVMValueRef value = LLVMGetOperand(cast, 0);
    LLVMValueRef is_negative = build_is_negative_if(ctx, LLVMIsASIToFPInst(cast), value);
    LLVMValueRef magnitude = build_unsigned_to_real(ctx, build_negate_if(ctx, is_negative, value),
                                                    LLVMTypeOf(cast), limb_bits);
    return build_select(ctx, is_negative, LLVMBuildFNeg(ctx->builder, magnitude, ""), magnitude);
}

static bool fits_double(const struct pexe_context *ctx, LLVMValueRef real)
{
    return lane_bits(ctx, LLVMTypeOf(real)) <= 64;
}

bool reduce_wide_operation(struct pexe_context *ctx, LLVMValueRef instruction, unsigned limb_bits)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    bool from_integer = opcode == LLVMSIToFP || opcode == LLVMUIToFP;
    bool to_integer = opcode == LLVMFPToSI || opcode == LLVMFPToUI;
    if (opcode == LLVMMul && lane_bits(ctx, LLVMTypeOf(instruction)) > WIDEST_PLAIN_PRODUCT) {
        replace_instruction(instruction, reduce_product(ctx, instruction));
        return true;
    }
    if (!from_integer && !to_integer && !is_division(instruction))
        return false;
    LLVMValueRef operand = LLVMGetOperand(instruction, 0), result;
    if (lane_bits(ctx, LLVMTypeOf(from_integer ? operand : instruction)) <= limb_bits)
        return false;
    position_before(ctx, instruction);
    if (is_division(instruction))
        result = reduce_division(ctx, instruction, limb_bits);
    else if (to_integer && fits_double(ctx, operand))
        result = build_to_integer(ctx, operand, LLVMTypeOf(instruction));
    else if (from_integer && fits_double(ctx, instruction))
        result = build_to_real(ctx, instruction, limb_bits);
    else
        return false;
    replace_instruction(instruction, result);
    return true;
}
