/* A switch whose cases form clusters that suit ranges, bit tests or jump tables, in a loop that
 * probes it with every case and with the values that a faulty test would confuse with one. */
#include "tests/backend/generator/generator.h"

enum { MAX_TARGETS = 6, MAX_CLUSTER_SPAN = 70, MAX_REPEAT_COUNT = 6 };

struct drawn_case {
    struct typed_operand value;
    uint32_t target_index;
};

/* Keeps the cases distinct and in rising order. */
static void insert_case(struct drawn_case **cases, struct drawn_case new_case)
{
    int64_t value = new_case.value.operand.addend;
    size_t index = 0, count = arrlenu(*cases);
    while (index < count && (*cases)[index].value.operand.addend < value)
        index++;
    if (index < count && (*cases)[index].value.operand.addend == value)
        return;
    arrput(*cases, new_case);
    memmove(*cases + index + 1, *cases + index, (count - index) * sizeof new_case);
    (*cases)[index] = new_case;
}

/* Returns the cluster's last value. */
static uint64_t draw_cluster(struct drawn_case **cases, struct type type, uint64_t first)
{
    uint32_t span = DRAW_FROM(uint32_t, 0, draw_between(1, 12), draw_between(30, 34),
                              draw_between(62, 66), draw_between(1, MAX_CLUSTER_SPAN));
    uint32_t target_count = DRAW_FROM(uint32_t, 1, 2, 2, MAX_TARGETS);
    uint32_t first_target = draw_below(MAX_TARGETS);
    uint32_t max_run_length = DRAW_FROM(uint32_t, 1, 1, 5);
    for (uint32_t run = 0, run_count = draw_between(1, 9); run < run_count; run++) {
        uint32_t offset = run < 2 ? run * span : draw_below(span + 1);
        uint32_t target_index = (first_target + draw_below(target_count)) % MAX_TARGETS;
        for (uint32_t end = offset + draw_between(1, max_run_length);
             offset < end && offset <= span; offset++)
            insert_case(cases,
                        (struct drawn_case){make_constant(type, first + offset), target_index});
    }
    return first + span;
}

static struct drawn_case *draw_clusters(struct type type)
{
    struct drawn_case *cases = nullptr;
    uint64_t first = DRAW_FROM(uint64_t, 0, draw_below(12), -(uint64_t)draw_below(40),
                               draw_constant_bits(type.scalar));
    for (uint32_t left = DRAW_FROM(uint32_t, 1, 1, 2, 3, 5); left; left--) {
        uint64_t last = draw_cluster(&cases, type, first);
        first = draw_chance(60) ? last + draw_between(1, 100) : draw_constant_bits(type.scalar);
    }
    return cases;
}

/* The bits above the type's width are random. */
static uint64_t *draw_probes(const struct drawn_case *cases, bool may_miss)
{
    static const int64_t distances[] = {0, 1, -1, 32, -32, 64, INT64_C(1) << 32};
    unsigned width = get_scalar_bits(cases->value.type.scalar);
    uint64_t *probes = nullptr;
    for (size_t i = 0; i < arrlenu(cases); i++)
        for (size_t j = 0; j < (may_miss ? COUNT_OF(distances) : 1); j++)
            arrput(probes,
                   (uint64_t)cases[i].value.operand.addend + (uint64_t)distances[j]
                       + (width < 64 ? draw_bits() << width : 0));
    return probes;
}

/* Target `i` passes `i` to the first phi of `join`. Target 0 is `join` itself. */
static uint32_t create_target(uint32_t target_index, uint32_t join)
{
    uint32_t current = generator.block, block = join;
    if (target_index)
        block = generator.block = create_block();
    add_phi_operand(join, 0, make_constant(i32_type, target_index));
    if (target_index)
        emit_jump(join);
    generator.block = current;
    return block;
}

static void emit_clustered_switch(struct typed_operand selector, const struct drawn_case *cases,
                                  bool has_default, uint32_t join)
{
    struct typed_operand *operands = nullptr;
    arrput(operands, selector);
    for (size_t i = 0; i < arrlenu(cases); i++)
        arrput(operands, cases[i].value);
    emit_instruction(SHAPE(switch, .type = selector.type), 0, operands, arrlenu(operands));
    arrfree(operands);

    uint32_t blocks[MAX_TARGETS] = {};
    if (!has_default)
        emit_successor(create_unreachable_block());
    for (size_t i = !has_default; i <= arrlenu(cases); i++) {
        uint32_t target_index = i ? cases[i - 1].target_index : draw_below(MAX_TARGETS);
        if (!blocks[target_index])
            blocks[target_index] = create_target(target_index, join);
        emit_successor(blocks[target_index]);
    }
}

void generate_probed_switch(void)
{
    if (generator.repeat_count > MAX_REPEAT_COUNT)
        return;
    struct type type = draw_type(SCALAR_INTEGERS);
    bool has_default = draw_chance(80);
    struct drawn_case *cases = draw_clusters(type);
    uint64_t *probes = draw_probes(cases, has_default);
    struct typed_operand table = make_address(OPERAND_VARIABLE, generator.inputs,
                                              append_inputs(SCALAR_I64, probes, arrlenu(probes)));
    uint32_t header = create_block(), latch = create_block(), exit = create_block();
    struct typed_operand index = create_phi(header, i32_type), hash = create_phi(header, i32_type);
    struct typed_operand target_index = create_phi(latch, i32_type);
    add_phi_operand(header, 0, make_constant(i32_type, 0));
    add_phi_operand(header, 1, make_constant(i32_type, 0));
    emit_jump(header);

    generator.block = header;
    struct typed_operand probe =
        EMIT(SHAPE(load, .type = i64_type), 0, emit_index(table, index, sizeof *probes));
    emit_clustered_switch(emit_resize(probe, type.scalar), cases, has_default, latch);

    generator.block = latch;
    index = emit_with_constant(OP_add, index, 1);
    hash = emit_binary(OP_add, emit_with_constant(OP_mul, hash, 1'000'003), target_index);
    add_phi_operand(header, 0, index);
    add_phi_operand(header, 1, hash);
    emit_branch(emit_comparison(IF_LESS, index, make_constant(i32_type, arrlenu(probes))), header,
                exit);

    generator.block = exit;
    observe_value(hash);
    arrfree(cases);
    arrfree(probes);
}
