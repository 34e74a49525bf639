/* The ways to choose among several successors. */
#include "tests/backend/generator/generator.h"

enum { SELECTOR_COUNT = 4 };

static int compare_cases(const void *first, const void *second)
{
    int64_t left = ((const struct typed_operand *)first)->operand.addend;
    int64_t right = ((const struct typed_operand *)second)->operand.addend;
    return (left > right) - (left < right);
}

/* Runs of nearby values, which may wrap around. Returns at least `minimum`, in rising order. */
static struct typed_operand *draw_cases(struct type type, uint32_t minimum)
{
    struct typed_operand *cases = nullptr;
    uint32_t count =
        type.scalar == SCALAR_I1 ? 2 : minimum + draw_below(DRAW_FROM(uint32_t, 2, 8, 8, 40));
    unsigned gap_percent = DRAW_FROM(unsigned, 0, 0, 15, 100),
             max_step = DRAW_FROM(unsigned, 1, 1, 2, 5);
    uint64_t next = draw_chance(40) ? 0 : draw_constant_bits(type.scalar);
    while (!cases || arrlenu(cases) < count) {
        struct typed_operand candidate = make_constant(type, next);
        bool is_new = true;
        for (size_t i = 0; i < arrlenu(cases); i++)
            is_new &= compare_cases(&cases[i], &candidate) != 0;
        if (is_new)
            arrput(cases, candidate);
        next = draw_chance(gap_percent) ? draw_constant_bits(type.scalar)
                                        : next + draw_between(1, max_step);
    }
    qsort(cases, count, sizeof *cases, compare_cases);
    return cases;
}

/* One of a few values that are cases or, if allowed, differ from one slightly or in one bit. */
static struct typed_operand load_selector(const struct typed_operand *cases, bool may_miss)
{
    struct type type = cases->type, stored = type.scalar == SCALAR_I1 ? i8_type : type;
    uint64_t values[SELECTOR_COUNT];
    for (size_t i = 0; i < SELECTOR_COUNT; i++) {
        size_t index = DRAW_FROM(size_t, 0, arrlenu(cases) - 1, draw_below(arrlenu(cases)),
                                 draw_below(arrlenu(cases)));
        values[i] = (uint64_t)cases[index].operand.addend;
        if (may_miss && draw_chance(35))
            values[i] += DRAW_FROM(uint64_t, 1, UINT64_MAX,
                                   UINT64_C(1) << draw_below(get_scalar_bits(type.scalar)));
    }
    /* A wider load and a truncation leave stray upper bits in the register. */
    if (stored.scalar < SCALAR_I64 && draw_chance(40)) {
        for (size_t i = 0; i < SELECTOR_COUNT; i++)
            values[i] ^= draw_bits() << get_scalar_bits(type.scalar);
        stored.scalar++;
    }
    struct typed_operand table = make_address(OPERAND_VARIABLE, generator.inputs,
                                              append_inputs(stored.scalar, values, SELECTOR_COUNT));
    struct typed_operand entry =
        emit_index(table, choose_bounded_index(SELECTOR_COUNT - 1), count_type_bits(stored) / 8);
    return emit_resize(EMIT(SHAPE(load, .type = stored), 0, entry), type.scalar);
}

uint32_t create_unreachable_block(void)
{
    uint32_t current = generator.block, block = generator.block = create_block();
    emit_nullary(SHAPE(unreachable, .flags = 0));
    generator.block = current;
    return block;
}

static void emit_switch(const uint32_t *targets, uint32_t count,
                        const struct typed_operand *may_take_any)
{
    struct type type = choose_type(count > 2 ? SCALAR_INTEGERS : SCALAR_BITS);
    struct typed_operand *operands = draw_cases(type, count);
    uint32_t case_count = (uint32_t)arrlenu(operands), first_target_case = draw_below(case_count);
    bool has_default = draw_chance(80);
    struct typed_operand selector = has_default && draw_chance(15)
        ? choose_operand(type)
        : load_selector(operands, has_default);
    if (may_take_any)
        selector = emit_select(*may_take_any, selector, operands[first_target_case]);
    arrput(operands, selector);
    memmove(operands + 1, operands, case_count * sizeof *operands);
    operands[0] = selector;
    emit_instruction(SHAPE(switch, .type = type, .flags = draw_flags(OP_switch, type)), 0, operands,
                     case_count + 1);
    emit_successor(has_default ? targets[draw_below(count)] : create_unreachable_block());
    for (uint32_t i = 0; i < case_count; i++) {
        uint32_t rank = (i + case_count - first_target_case) % case_count;
        emit_successor(targets[rank < count ? rank : draw_below(count)]);
    }
    arrfree(operands);
}

static struct typed_operand create_label(uint32_t block)
{
    generator.module->functions[generator.function.index].flags |= FUNCTION_USES_LABELS;
    arrput(generator.builder.labels, block);
    return make_address(OPERAND_LABEL, generator.function.index,
                        arrlen(generator.builder.labels) - 1);
}

static void emit_indirect_jump(const uint32_t *targets, uint32_t count,
                               const struct typed_operand *may_take_any)
{
    struct typed_operand first = create_label(targets[0]), address = first;
    bool uses_table = draw_chance(50);
    struct typed_operand table = uses_table ? append_address(first) : first;
    for (uint32_t i = 1; i < count; i++) {
        struct typed_operand label = create_label(targets[i]);
        if (uses_table)
            append_address(label);
        else
            address = emit_select(choose_operand(i1_type), label, address);
    }
    if (uses_table)
        address = EMIT(SHAPE(load, .type = pointer_type, .alignment_log2 = 2), 0,
                       emit_index(table, choose_bounded_index(count - 1), 4));
    if (may_take_any)
        address = emit_select(*may_take_any, address, first);
    emit_unary(OP_jump_indirect, address);
    for (uint32_t i = 0; i < count || draw_chance(10); i++)
        emit_successor(targets[i < count ? i : draw_below(count)]);
}

static void emit_two_way_branch(uint32_t first, uint32_t second,
                                const struct typed_operand *may_take_any)
{
    struct typed_operand condition = may_take_any ? *may_take_any : choose_operand(i1_type);
    if (may_take_any && draw_chance(15))
        condition = draw_chance(50)
            ? emit_binary(OP_and, condition, choose_operand(i1_type))
            : emit_select(condition, choose_operand(i1_type), make_constant(i1_type, 0));
    if (draw_chance(15))
        emit_branch(emit_with_constant(OP_xor, condition, 1), first, second);
    else
        emit_branch(condition, second, first);
}

void emit_terminator(const uint32_t *targets, uint32_t count,
                     const struct typed_operand *may_take_any)
{
    if (count == 1 && draw_chance(92))
        emit_jump(targets[0]);
    else if (count <= 2 && draw_chance(count == 1 ? 40 : 85))
        emit_two_way_branch(targets[0], targets[count - 1], may_take_any);
    else if (draw_chance(75))
        emit_switch(targets, count, may_take_any);
    else
        emit_indirect_jump(targets, count, may_take_any);
}
