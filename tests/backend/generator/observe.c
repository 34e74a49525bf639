/* Making values part of the output. Each has bytes of its own in the variable of results, so the
 * offset of a mismatch identifies the value. */
#include "tests/backend/generator/generator.h"

static struct typed_operand convert_to_storable(struct typed_operand operand)
{
    struct type type = operand.type;
    if (type.scalar == SCALAR_PTR)
        return EMIT(SHAPE(load, .type = i32_type, .alignment_log2 = 2), 4 * draw_below(8), operand);
    if (is_float(type))
        return canonicalize_nan(operand);
    /* An extension shows stray upper bits of a register, which a narrow store hides. */
    if (type.scalar == SCALAR_I1 || (!type.lanes && draw_chance(40)))
        return emit_resize(operand,
                           draw_between(type.scalar + (type.scalar == SCALAR_I1),
                                        type.lanes > 4 ? SCALAR_I16 : SCALAR_I64));
    return operand;
}

void observe_value(struct typed_operand operand)
{
    struct typed_operand stored = convert_to_storable(operand);
    struct variable *results = &generator.module->variables[generator.results];
    uint32_t size = count_type_bits(stored.type) / 8;
    uint8_t alignment_log2 = (uint8_t)__builtin_ctz(size | WINDOW_ALIGNMENT);
    uint32_t offset = (results->size + (1U << alignment_log2) - 1) & -(1U << alignment_log2);
    results->size = offset + size;
    struct observation observation = {offset, size,
                                      generator.function.index - generator.first_function + 2,
                                      operand.opcode, operand.type};
    arrput(generator.output->observations, observation);

    /* In a loop the values of all iterations are summed. */
    struct typed_operand address = make_address(OPERAND_VARIABLE, generator.results, 0);
    if (generator.repeat_count > 1) {
        if (is_float(stored.type)) {
            enum scalar scalar = stored.type.scalar == SCALAR_F32 ? SCALAR_I32 : SCALAR_I64;
            stored =
                emit_conversion(OP_reinterpret, stored, (struct type){scalar, stored.type.lanes});
        }
        stored =
            emit_binary(OP_add,
                        EMIT(SHAPE(load, .type = stored.type, .alignment_log2 = alignment_log2),
                             offset, address),
                        stored);
    }
    EMIT(SHAPE(store, .type = stored.type, .alignment_log2 = alignment_log2), offset, address,
         stored);
}

void observe_pool(size_t first, unsigned percent)
{
    for (size_t i = first; i < arrlenu(generator.pool); i++)
        if (draw_chance(generator.builder.is_used[generator.pool[i].operand.index] ? 8 : percent))
            observe_value(generator.pool[i]);
}

void close_scope(size_t first)
{
    observe_pool(first, 98);
    arrsetlen(generator.pool, first);
}
