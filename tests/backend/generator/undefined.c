/* Uses of undefined bits and poison that cannot affect the output. */
#include "tests/backend/generator/generator.h"

/* The upper bits of an extension are defined, whatever its operand is. */
static struct typed_operand emit_upper_bits(struct type type)
{
    struct type narrow = {draw_between(SCALAR_I1, type.scalar - 1), type.lanes};
    struct typed_operand source = make_undefined(narrow);
    if (draw_chance(50)) {
        if (draw_chance(50))
            source = emit_with_constant(OP_shl, choose_operand(narrow), UINT64_MAX);
        source = emit_unary(OP_freeze, source);
    }
    struct typed_operand mixed =
        emit_binary(OP_xor, emit_conversion(OP_zero_extend, source, type), choose_operand(type));
    return emit_with_constant(OP_lshr, mixed, get_scalar_bits(narrow.scalar));
}

static struct typed_operand emit_masked_bits(struct type type)
{
    uint64_t mask = draw_constant_bits(type.scalar);
    struct typed_operand noise = emit_with_constant(OP_and, make_undefined(type), mask);
    struct typed_operand mixed = emit_binary(OP_or, choose_operand(type), noise);
    return emit_with_constant(OP_and, mixed, ~mask);
}

/* A variable that is initialized on one path, and read only after that path. */
static struct typed_operand emit_conditional_definition(struct type type)
{
    uint32_t definition = create_block(), join = create_block();
    struct typed_operand phi = create_phi(join, type), condition = choose_operand(i1_type);
    size_t scope = arrlenu(generator.pool);
    add_phi_operand(join, 0, make_undefined(type));
    emit_branch(condition, definition, join);
    generator.block = definition;
    add_phi_operand(join, 0, choose_operand(type));
    close_scope(scope);
    emit_jump(join);
    generator.block = join;
    return emit_select(condition, phi, choose_operand(type));
}

static struct typed_operand emit_unselected_operand(struct type type)
{
    uint32_t offset = append_inputs(SCALAR_I8, &(uint64_t){1}, 1);
    struct typed_operand one = EMIT(SHAPE(load, .type = i8_type), offset,
                                    make_address(OPERAND_VARIABLE, generator.inputs, 0));
    struct typed_operand unselected = make_undefined(type);
    if (type_is_in(type, NUMBERS) && draw_chance(70))
        unselected =
            emit_binary(is_float(type) ? draw_between(OP_fadd, OP_fdiv)
                                       : DRAW_FROM(enum opcode, OP_add, OP_mul, OP_shl, OP_smin),
                        choose_operand(type), unselected);
    return emit_select(emit_resize(one, SCALAR_I1), choose_operand(type), unselected);
}

void generate_harmless_undefined(void)
{
    switch (draw_below(4)) {
    case 0: add_to_pool(emit_upper_bits(choose_type(INTEGERS))); break;
    case 1: add_to_pool(emit_masked_bits(choose_type(BITS))); break;
    case 2: add_to_pool(emit_conditional_definition(choose_type(VALUES))); break;
    default: add_to_pool(emit_unselected_operand(choose_type(VALUES)));
    }
}
