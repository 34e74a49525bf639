/* Short sequences that instruction selectors match, and near misses of them. */
#include "tests/backend/generator/generator.h"

static unsigned draw_condition(struct type type)
{
    return choose_form(is_float(type) ? OP_fcompare : OP_compare).descriptor.variant;
}

static struct typed_operand emit_constant_shift(struct typed_operand operand)
{
    unsigned width = get_scalar_bits(operand.type.scalar);
    return emit_with_constant(DRAW_FROM(enum opcode, OP_shl, OP_shl, OP_lshr, OP_ashr), operand,
                              draw_below(draw_chance(50) ? 5 : width));
}

static struct typed_operand emit_in_either_order(enum opcode opcode, struct typed_operand first,
                                                 struct typed_operand second)
{
    return draw_chance(50) ? emit_binary(opcode, first, second)
                           : emit_binary(opcode, second, first);
}

static struct typed_operand emit_widening_operation(struct typed_operand left,
                                                    struct typed_operand right)
{
    struct type narrow = left.type;
    if (narrow.scalar == SCALAR_I64)
        return emit_resize(emit_resize(left, draw_between(SCALAR_I8, SCALAR_I32)), SCALAR_I64);
    struct typed_operand wide_left = emit_resize(left, narrow.scalar + 1);
    struct typed_operand result =
        emit_binary(DRAW_FROM(enum opcode, OP_mul, OP_mul, OP_add, OP_sub), wide_left,
                    emit_resize(right, narrow.scalar + 1));
    if (draw_chance(40))
        return result;
    unsigned shift = draw_chance(70) ? get_scalar_bits(narrow.scalar) : 1;
    return emit_resize(emit_with_constant(OP_lshr, result, shift), narrow.scalar);
}

static struct typed_operand emit_integer_idiom(struct type type)
{
    struct typed_operand left = choose_operand(type), right = choose_operand(type), first;
    enum opcode combiner = DRAW_FROM(enum opcode, OP_add, OP_add, OP_sub, OP_and, OP_or, OP_xor);
    unsigned width = get_scalar_bits(type.scalar), count = draw_between(1, width - 1);
    switch (draw_below(16)) {
    case 0: return emit_in_either_order(combiner, emit_constant_shift(left), right);
    case 1:
        return emit_in_either_order(combiner, emit_with_constant(OP_xor, left, UINT64_MAX), right);
    case 2:
        return emit_in_either_order(combiner, emit_binary(OP_mul, left, right),
                                    choose_operand(type));
    case 3:
        return emit_with_constant(OP_and, emit_constant_shift(left), (UINT64_C(1) << count) - 1);
    case 4: return emit_constant_shift(emit_constant_shift(left));
    case 5: return emit_widening_operation(left, right);
    case 6:
        return EMIT(((struct instruction_descriptor){
                        .opcode = draw_between(OP_funnel_left, OP_funnel_right), .type = type}),
                    0, left, left, right);
    case 7: /* The flags of an operation, as a test for zero, sign or carry. */
        first = emit_binary(combiner, left, right);
        if (draw_chance(50))
            add_to_pool(first);
        return emit_comparison(draw_condition(type), first,
                               draw_chance(60) ? make_constant(type, 0) : left);
    case 8:
        first = emit_with_constant(OP_and, left, UINT64_C(1) << draw_below(width));
        return emit_comparison(draw_chance(50) ? IF_EQUAL : IF_LESS | IF_GREATER, first,
                               make_constant(type, 0));
    case 9: /* A quotient and its remainder. */
        bool is_signed = draw_chance(50);
        right = emit_with_constant(OP_umin, choose_divisor(type), UINT64_MAX - 1);
        add_to_pool(emit_binary(is_signed ? OP_sdiv : OP_udiv, left, right));
        return emit_binary(is_signed ? OP_srem : OP_urem, left, right);
    case 10:
        first = emit_resize(choose_operand((struct type){SCALAR_I1, type.lanes}), type.scalar);
        return emit_in_either_order(combiner, first, left);
    case 11: /* The lowest set bit, and the like. */
        first = draw_chance(50) ? emit_binary(OP_sub, make_constant(type, 0), left)
                                : emit_with_constant(OP_add, left, UINT64_MAX);
        return emit_in_either_order(combiner, first, left);
    case 12: /* A mask that is a zero extension. */
        return emit_with_constant(OP_and, left, (UINT64_C(1) << (8 << draw_below(3))) - 1);
    case 13: /* A selection by a negated condition. */
        first = emit_resize(right, SCALAR_I1);
        return emit_select(emit_with_constant(OP_xor, first, 1), left, right);
    default:
        first = emit_binary(OP_shl, make_constant(type, 1),
                            emit_with_constant(OP_and, right, width - 1));
        if (draw_chance(50))
            return emit_in_either_order(combiner, first, left);
        return emit_comparison(draw_chance(50) ? IF_EQUAL : IF_LESS | IF_GREATER,
                               emit_in_either_order(OP_and, first, left), make_constant(type, 0));
    }
}

/* A minimum, a maximum or something close to one. */
static struct typed_operand emit_compare_and_select(struct type type)
{
    struct typed_operand operands[] = {choose_operand(type), choose_operand(type)};
    struct typed_operand condition =
        emit_comparison(draw_condition(type), operands[0], operands[1]);
    unsigned first = draw_below(2);
    if (draw_chance(20))
        add_to_pool(condition);
    return emit_select(condition, operands[first],
                       draw_chance(80) ? operands[!first] : choose_operand(type));
}

/* It must round twice, unless both instructions allow contraction. */
static struct typed_operand emit_multiply_add(struct type type)
{
    struct typed_operand product = emit_operation(SHAPE(fmul, .type = type));
    if (draw_chance(25))
        product = emit_unary(OP_fneg, product);
    return emit_in_either_order(draw_between(OP_fadd, OP_fsub), product, choose_operand(type));
}

void generate_idiom(void)
{
    struct type type = choose_type(INTEGERS | FLOATS);
    add_to_pool(draw_chance(is_float(type) ? 60 : 15) ? emit_compare_and_select(type)
                    : is_float(type)                  ? emit_multiply_add(type)
                                                      : emit_integer_idiom(type));
}
