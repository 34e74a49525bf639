/* Slots and dynamic allocations. */
#include "tests/backend/generator/generator.h"

static void check_alignment(struct typed_operand pointer, unsigned alignment_log2)
{
    struct typed_operand address = emit_unary(OP_opaque, emit_unary(OP_from_pointer, pointer));
    observe_value(emit_with_constant(OP_and, address, (1U << alignment_log2) - 1));
}

/* Initializes a window in the object, and returns the pointer to it. */
static struct typed_operand create_window(struct typed_operand object, uint32_t size)
{
    uint32_t last = (size - WINDOW_SIZE) / WINDOW_ALIGNMENT;
    uint32_t index = DRAW_FROM(uint32_t, 0, last, draw_between(0, last));
    struct typed_operand window =
        index ? emit_index(object, make_constant(i32_type, index), WINDOW_ALIGNMENT) : object;
    struct typed_operand length = make_constant(i32_type, WINDOW_SIZE);
    if (draw_chance(30))
        EMIT(SHAPE(fill, .type = i8_type, .alignment_log2 = WINDOW_ALIGNMENT_LOG2), 0, window,
             choose_operand(i8_type), length);
    else
        EMIT(SHAPE(copy, .alignment_log2 = (uint8_t)draw_below(WINDOW_ALIGNMENT_LOG2 + 1)), 0,
             window, make_address(OPERAND_VARIABLE, generator.data, 0), length);
    return window;
}

static void remove_local_pointers(size_t first)
{
    for (size_t i = arrlenu(generator.pool); i-- > first;)
        if (generator.pool[i].is_local)
            arrdel(generator.pool, i);
}

void generate_stack_object(uint32_t budget)
{
    bool is_dynamic = draw_chance(30), is_scoped = draw_chance(60);
    unsigned alignment_log2 = draw_chance(80) ? WINDOW_ALIGNMENT_LOG2 : draw_between(5, 13);
    uint32_t size =
        WINDOW_SIZE + draw_below(draw_chance(85) ? 40 : DRAW_FROM(uint32_t, 5000, 40000, 140000));
    if (is_dynamic && generator.repeat_count > 1 && !is_scoped)
        size = WINDOW_SIZE;
    struct typed_operand object, position = {};
    if (is_dynamic) {
        if (is_scoped)
            position = emit_nullary(SHAPE(save_stack, .flags = 0));
        struct typed_operand length = draw_chance(25)
            ? make_constant(i32_type, size)
            : emit_with_constant(OP_add, choose_bounded_index(127), size);
        object = EMIT(SHAPE(grow_stack, .alignment_log2 = (uint8_t)alignment_log2), 0, length);
    } else {
        object = emit_slot(size, alignment_log2);
        if (is_scoped)
            emit_unary(OP_slot_begin, object);
    }
    if (alignment_log2 > WINDOW_ALIGNMENT_LOG2 || draw_chance(15))
        check_alignment(object, alignment_log2);

    size_t scope = arrlenu(generator.pool);
    struct typed_operand window = create_window(object, size);
    add_to_pool(window);
    generate_statements(budget);
    for (unsigned i = 0; i < 3; i++)
        observe_value(EMIT(SHAPE(load, .type = i64_type, .alignment_log2 = 3),
                           8 * draw_below(i ? 6 : WINDOW_SIZE / 8), window));
    if (!is_scoped)
        return;
    remove_local_pointers(scope);
    emit_unary(is_dynamic ? OP_restore_stack : OP_slot_end, is_dynamic ? position : object);
}

/* A small slot that is written in part, copied whole, and read as another type. */
void generate_partial_slot(void)
{
    struct typed_operand stored = choose_exportable_operand(choose_type(INTEGERS | FLOATS));
    uint32_t stored_size = count_type_bits(stored.type) / 8, offset = draw_below(2) * draw_below(9);
    uint32_t size = offset + stored_size + draw_below(4);
    struct typed_operand slot = emit_slot(size, draw_below(5));
    if (draw_chance(20))
        EMIT(SHAPE(store, .type = i8_type), size - 1, slot, make_undefined(i8_type));
    EMIT(SHAPE(store, .type = stored.type), offset, slot, stored);
    if (draw_chance(40)) {
        struct typed_operand copy = emit_slot(size, draw_below(5));
        EMIT(SHAPE(copy, .flags = 0), 0, copy, slot, make_constant(i32_type, size));
        slot = copy;
    }
    struct type type = choose_type(INTEGERS | FLOATS);
    if (count_type_bits(type) / 8 > stored_size)
        type = stored.type;
    add_to_pool(EMIT(SHAPE(load, .type = type),
                     offset + draw_between(0, stored_size - count_type_bits(type) / 8), slot));
}
