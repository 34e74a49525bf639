/* Instructions that only compute a value, with the guards that keep them defined. */
#include <math.h>

#include "tests/backend/generator/generator.h"

static uint64_t draw_divisor_bits(enum scalar scalar)
{
    uint64_t bits = draw_chance(40) ? draw_between(1, 25) * (draw_chance(25) ? UINT64_MAX : 1)
                                    : draw_constant_bits(scalar);
    return bits & get_scalar_mask(scalar) ? bits : 1;
}

/* A vector of constants that differ between lanes. */
static struct typed_operand emit_constant_lanes(struct type type, bool are_divisors)
{
    struct typed_operand *lanes = nullptr;
    for (uint32_t i = 0; i < type.lanes; i++)
        arrput(lanes,
               make_constant(make_scalar_type(type.scalar),
                             are_divisors ? draw_divisor_bits(type.scalar)
                                          : draw_below(get_scalar_bits(type.scalar))));
    struct typed_operand vector =
        emit_instruction(SHAPE(vector, .type = type), 0, lanes, type.lanes);
    arrfree(lanes);
    return vector;
}

struct typed_operand choose_divisor(struct type type)
{
    if (type.lanes && draw_chance(20))
        return emit_constant_lanes(type, true);
    if (draw_chance(50))
        return make_constant(type, draw_divisor_bits(type.scalar));
    return emit_with_constant(draw_chance(50) ? OP_or : OP_umax, choose_operand(type), 1);
}

static struct typed_operand emit_division(struct instruction_descriptor descriptor)
{
    struct type type = descriptor.type;
    struct typed_operand dividend = choose_operand(type), divisor = choose_divisor(type);
    bool may_be_minus_one =
        divisor.operand.kind != OPERAND_CONSTANT || divisor.operand.addend == -1;
    if ((descriptor.opcode != OP_sdiv && descriptor.opcode != OP_srem) || !may_be_minus_one)
        return EMIT(descriptor, 0, dividend, divisor);
    if (type.scalar == SCALAR_I1 || draw_chance(60))
        dividend = emit_with_constant(OP_smax, dividend, get_sign_bit(type.scalar) + 1);
    else
        divisor = emit_with_constant(OP_umin, divisor, UINT64_MAX - 1);
    return EMIT(descriptor, 0, dividend, divisor);
}

static struct typed_operand emit_shift(struct instruction_descriptor descriptor)
{
    struct type type = descriptor.type;
    unsigned width = get_scalar_bits(type.scalar);
    struct typed_operand shifted = choose_operand(type);
    if (type.lanes && draw_chance(15))
        return EMIT(descriptor, 0, shifted, emit_constant_lanes(type, false));
    if (draw_chance(50))
        return EMIT(descriptor, 0, shifted,
                    make_constant(type,
                                  DRAW_FROM(unsigned, draw_below(width), draw_below(width),
                                            draw_below(4) % width, width / 2, width - 1)));
    struct typed_operand count = choose_operand(type);
    if (draw_chance(70))
        return EMIT(descriptor, 0, shifted,
                    emit_with_constant(draw_chance(80) ? OP_and : OP_umin, count, width - 1));
    /* The result is poison where it is not selected. */
    count = emit_with_constant(OP_and, count, 2 * width - 1);
    struct typed_operand result = EMIT(descriptor, 0, shifted, count);
    return emit_select(emit_comparison(IF_LESS, count, make_constant(type, width)), result,
                       choose_operand(type));
}

static struct typed_operand emit_float_to_integer(struct instruction_descriptor descriptor)
{
    struct type type = descriptor.second;
    bool is_signed = descriptor.opcode == OP_to_signed;
    double limit = ldexp(1, (int)get_scalar_bits(descriptor.type.scalar) - is_signed);
    struct typed_operand source = choose_operand(type);
    struct typed_operand is_large_enough =
        emit_comparison(IF_GREATER | (is_signed ? IF_EQUAL : 0), source,
                        make_constant(type, encode_float(is_signed ? -limit : -1, type.scalar)));
    struct typed_operand fits = emit_binary(
        OP_and, is_large_enough,
        emit_comparison(IF_LESS, source, make_constant(type, encode_float(limit, type.scalar))));
    if (draw_chance(50))
        return EMIT(descriptor, 0, emit_select(fits, source, make_constant(type, 0)));
    struct typed_operand converted = EMIT(descriptor, 0, source);
    return emit_select(fits, converted, choose_operand(descriptor.type));
}

/* Only pointers into one object have a specified order. */
static struct typed_operand emit_pointer_comparison(struct instruction_descriptor descriptor)
{
    struct typed_operand base = choose_operand(pointer_type);
    if (descriptor.variant == IF_EQUAL || descriptor.variant == (IF_LESS | IF_GREATER))
        return EMIT(descriptor, 0, base,
                    draw_chance(30) ? make_constant(pointer_type, 0)
                                    : choose_operand(pointer_type));
    struct typed_operand left = emit_index(base, choose_bounded_index(3), 1);
    /* A signed order would change if the object spanned address 2^31, as 16 aligned bytes cannot.
     */
    return EMIT(descriptor, 0, left, emit_index(base, choose_bounded_index(3), 1));
}

struct typed_operand emit_operation(struct instruction_descriptor descriptor)
{
    enum opcode opcode = descriptor.opcode;
    descriptor.flags = draw_flags(opcode, descriptor.type);
    if (opcode >= OP_udiv && opcode <= OP_srem)
        return emit_division(descriptor);
    if (opcode >= OP_shl && opcode <= OP_ashr)
        return emit_shift(descriptor);
    if (opcode == OP_to_signed || opcode == OP_to_unsigned)
        return emit_float_to_integer(descriptor);
    if (opcode == OP_compare && descriptor.type.scalar == SCALAR_PTR)
        return emit_pointer_comparison(descriptor);
    if (opcode >= OP_vector)
        return emit_vector_operation(descriptor);

    const char *letters = instruction_kinds[opcode].operands;
    struct typed_operand operands[3];
    size_t count = strlen(letters);
    for (size_t i = 0; i < count; i++) {
        bool repeats = i > 0 && letters[i] == letters[i - 1] && draw_chance(4);
        operands[i] =
            repeats ? operands[i - 1] : choose_operand(get_letter_type(letters[i], &descriptor));
    }
    if (opcode == OP_reinterpret || opcode == OP_copy_sign)
        operands[count - 1] = canonicalize_nan(operands[count - 1]);
    return emit_instruction(descriptor, 0, operands, count);
}
