/* The kinds of statements, and how often each is drawn. */
#include "tests/backend/generator/generator.h"

void generate_form(struct instruction_form form)
{
    if (form.descriptor.opcode < OP_index)
        add_to_pool(emit_operation(form.descriptor));
    else
        generate_access(form);
}

static void generate_integer_operation(void)
{
    generate_form(choose_form(draw_chance(40)
                                  ? DRAW_FROM(enum opcode, OP_add, OP_sub, OP_mul, OP_and, OP_or,
                                              OP_xor, OP_compare, OP_compare)
                                  : draw_between(OP_add, OP_compare)));
}

static void generate_float_operation(void)
{
    if (draw_chance(generator.float_percent * 3))
        generate_form(choose_form(draw_chance(70) ? draw_between(OP_fadd, OP_fcompare)
                                                  : draw_between(OP_fnarrow, OP_from_signed)));
}

static void generate_conversion(void)
{
    generate_form(choose_form(
        DRAW_FROM(enum opcode, OP_truncate, OP_zero_extend, OP_sign_extend, OP_reinterpret)));
}

static void generate_selection(void)
{
    generate_form(choose_form(draw_chance(80) ? OP_select : draw_between(OP_freeze, OP_opaque)));
}

static void generate_lane_operation(void)
{
    if (generator.vector_percent)
        generate_form(choose_form(draw_between(OP_vector, OP_shuffle)));
}

static void generate_load_or_store(void)
{
    generate_form(choose_form(draw_between(OP_load, OP_store)));
}

static void generate_ordered_access(void)
{
    generate_form(choose_form(draw_chance(85) ? draw_between(OP_atomic_load, OP_fence)
                                              : draw_between(OP_prefetch, OP_barrier)));
}

static void generate_any_call(void)
{
    const struct callee *callee = choose_callee();
    if (callee)
        generate_call(callee);
}

/* Keeps more values live across other statements than there are registers. */
static void generate_register_pressure(uint32_t budget)
{
    struct typed_operand live[36];
    struct type types[] = {choose_type(VALUES), draw_type(VALUES)};
    uint32_t count = draw_between(4, draw_chance(70) ? 16 : COUNT_OF(live));
    for (uint32_t i = 0; i < count; i++) {
        struct type type = types[draw_chance(25)];
        if (count_type_bits(type) > 256)
            type.lanes = 0;
        live[i] = draw_chance(50) ? choose_operand(type) : load_input(type);
        if (draw_chance(50))
            add_to_pool(live[i]);
    }
    generate_statements(budget);
    if (draw_chance(50))
        generate_any_call();
    for (; count; count--) {
        uint32_t chosen = draw_below(count);
        observe_value(live[chosen]);
        live[chosen] = live[count - 1];
    }
}

static const struct {
    unsigned weight;
    void (*generate_simple)(void);
    void (*generate_compound)(uint32_t budget);
} statement_kinds[] = {
    {110, .generate_simple = generate_integer_operation},
    {50, .generate_simple = generate_float_operation},
    {20, .generate_simple = generate_conversion},
    {12, .generate_simple = generate_selection},
    {25, .generate_simple = generate_lane_operation},
    {25, .generate_simple = generate_idiom},
    {4, .generate_simple = generate_harmless_undefined},
    {22, .generate_simple = generate_load_or_store},
    {10, .generate_simple = generate_read_modify_write},
    {5, .generate_simple = generate_ordered_access},
    {5, .generate_simple = generate_block_operation},
    {3, .generate_simple = generate_pointer_operation},
    {3, .generate_simple = generate_partial_slot},
    {2, .generate_simple = generate_string_primitive},
    {1, .generate_simple = generate_thread_access},
    {10, .generate_simple = generate_any_call},
    {4, .generate_simple = generate_probed_switch},
    {26, .generate_compound = generate_region},
    {5, .generate_compound = generate_stack_object},
    {4, .generate_compound = generate_register_pressure},
    {1, .generate_compound = generate_setjmp},
};
static_assert(COUNT_OF(statement_kinds) <= MAX_STATEMENT_KINDS);

/* Each program omits some kinds and stresses others. */
void draw_statement_weights(void)
{
    for (size_t i = 0; i < COUNT_OF(statement_kinds); i++)
        generator.statement_weights[i] =
            statement_kinds[i].weight * DRAW_FROM(unsigned, i == 0, 1, 1, 1, 4);
}

void generate_statements(uint32_t budget)
{
    uint32_t total_weight = 0;
    for (size_t i = 0; i < COUNT_OF(statement_kinds); i++)
        total_weight += generator.statement_weights[i];
    while (budget--) {
        size_t kind = 0;
        for (uint32_t rest = draw_below(total_weight); rest >= generator.statement_weights[kind];)
            rest -= generator.statement_weights[kind++];
        if (statement_kinds[kind].generate_simple) {
            statement_kinds[kind].generate_simple();
        } else {
            uint32_t share = draw_between(budget / 4, budget);
            statement_kinds[kind].generate_compound(share);
            budget -= share;
        }
    }
}
