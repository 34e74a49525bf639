/* The primitives that need no kernel. */
#include "tests/backend/generator/generator.h"

static struct typed_operand create_string(uint32_t length)
{
    uint64_t *characters = nullptr;
    uint32_t skipped = draw_below(WINDOW_ALIGNMENT);
    for (uint32_t i = 0; i < skipped + length; i++)
        arrput(characters, draw_chance(92) ? 'a' : DRAW_FROM(uint64_t, 'b', 0x80, 0xff));
    arrput(characters, 0);
    uint32_t offset = append_inputs(SCALAR_I8, characters, arrlenu(characters));
    arrfree(characters);
    return make_address(OPERAND_VARIABLE, generator.inputs, offset + skipped);
}

void generate_string_primitive(void)
{
    enum primitive_number number = draw_between(PRIMITIVE_memcmp, PRIMITIVE_strcmp);
    uint32_t length = draw_below(draw_chance(70) ? 18 : 70);
    bool is_comparison = number == PRIMITIVE_memcmp || number == PRIMITIVE_strcmp;
    struct typed_operand string = create_string(length);
    struct typed_operand operands[] = {
        string,
        is_comparison
            ? create_string(length + draw_below(2))
            : make_constant(i32_type, DRAW_FROM(uint64_t, 0, 'b', 0x80, 0x162, UINT64_MAX)),
        draw_chance(60) ? make_constant(i32_type, length) : choose_bounded_index(length)};
    struct typed_operand result = emit_primitive(number, operands);
    if (is_comparison) {
        result = emit_comparison(
            DRAW_FROM(unsigned, IF_EQUAL, AS_SIGNED | IF_LESS, AS_SIGNED | IF_GREATER), result,
            make_constant(i32_type, 0));
    } else if (result.type.scalar == SCALAR_PTR) {
        struct typed_operand is_absent =
            emit_comparison(IF_EQUAL, result, make_constant(pointer_type, 0));
        string.type = i32_type;
        result = emit_select(is_absent, make_constant(i32_type, UINT64_MAX),
                             emit_binary(OP_sub, emit_unary(OP_from_pointer, result), string));
    }
    add_to_pool(result);
}

/* Every program of a batch uses the area, so each reads only what it has just written. */
void generate_thread_access(void)
{
    struct type type = choose_type(SCALAR_INTEGERS);
    uint32_t offset = 8 * draw_between(1, THREAD_AREA_SIZE / 8 - 1);
    struct typed_operand pointers[] = {emit_nullary(SHAPE(thread_pointer, .flags = 0)),
                                       make_address(OPERAND_VARIABLE, generator.thread_area, 0)};
    if (draw_chance(30))
        pointers[1] = pointers[0];
    unsigned writer = draw_below(2);
    EMIT(SHAPE(store, .type = type, .alignment_log2 = 3), offset, pointers[writer],
         choose_operand(type));
    add_to_pool(EMIT(SHAPE(load, .type = type, .alignment_log2 = 3), offset, pointers[!writer]));
}

/* Values from before the setjmp are used after both returns, so the code in between must not reuse
 * their spill slots. It does not write to earlier slots, which that would make undefined. */
void generate_setjmp(uint32_t budget)
{
    struct typed_operand buffer = emit_slot(512, 3);
    struct typed_operand result = emit_primitive(PRIMITIVE_setjmp, &buffer);
    uint32_t body = create_block(), jump = create_block(), after = create_block();
    struct typed_operand first_return =
        emit_comparison(IF_EQUAL, result, make_constant(i32_type, 0));
    emit_branch(first_return, body, after);

    size_t scope = arrlenu(generator.pool), first_usable_local = generator.first_usable_local;
    generator.first_usable_local = scope;
    generator.block = body;
    generate_statements(budget);
    struct typed_operand operands[] = {buffer, choose_operand(i32_type)};
    struct typed_operand condition = choose_operand(i1_type);
    close_scope(scope);
    generator.first_usable_local = first_usable_local;
    if (draw_chance(70))
        emit_jump(jump);
    else
        emit_branch(condition, jump, after);

    generator.block = jump;
    if (generator.longjmp_function)
        emit_instruction(SHAPE(call, .flags = 0), generator.longjmp_function, operands, 2);
    else
        emit_primitive(PRIMITIVE_longjmp, operands);
    emit_nullary(SHAPE(unreachable, .flags = 0));
    generator.block = after;
    add_to_pool(result);
}
