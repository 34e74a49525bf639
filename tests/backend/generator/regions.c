/* Random control flow graphs with one entry and one exit, whose nodes hold further statements.
 * Every node has a predecessor with a lower index. A backward edge may go to any node, which makes
 * loops irreducible, and is taken only while a counter is under its limit. */
#include "tests/backend/generator/generator.h"

enum { MAX_NODES = 9, MAX_TARGETS = 5, MAX_REPEAT_COUNT = 24 };

struct node {
    uint32_t block;
    uint32_t targets[MAX_TARGETS], target_count; /* The first is a later node. */
    uint32_t predecessors, dominators;           /* Sets of nodes, as bit masks. */
    struct typed_operand *phis;                  /* In a loop, the counter is the first. */
    struct typed_operand *values;                /* What it adds to the pool. */
    struct typed_operand counter;
};

struct region {
    struct node nodes[MAX_NODES];
    uint32_t last;            /* The exit. */
    uint32_t iteration_limit; /* 0 if there is no backward edge. */
    size_t scope;
};

static bool add_edge(struct region *region, uint32_t from, uint32_t to)
{
    struct node *node = &region->nodes[from];
    if (node->target_count == MAX_TARGETS)
        return false;
    if (!(region->nodes[to].predecessors & 1U << from))
        node->targets[node->target_count++] = to;
    region->nodes[to].predecessors |= 1U << from;
    return true;
}

static void draw_edges(struct region *region)
{
    uint32_t last = region->last;
    for (uint32_t to = 1; to <= last; to++)
        while (!add_edge(region, draw_chance(60) ? to - 1 : draw_below(to), to))
            continue;
    for (uint32_t from = 0; from < last; from++) {
        /* A node with no successor leaves the function. */
        if (!region->nodes[from].target_count && draw_chance(12))
            continue;
        while (!region->nodes[from].target_count || draw_chance(from ? 25 : 45))
            if (!add_edge(region, from, draw_between(from + 1, last)))
                break;
        while (region->iteration_limit && from && draw_chance(from + 1 == last ? 60 : 25))
            if (!add_edge(region, from, draw_chance(50) ? 1 : draw_between(1, from)))
                break;
    }
    if (region->iteration_limit && last > 1 && region->nodes[last - 1].target_count)
        add_edge(region, last - 1, 1);
}

static void compute_dominators(struct region *region)
{
    struct node *nodes = region->nodes;
    for (uint32_t i = 0; i <= region->last; i++)
        nodes[i].dominators = i ? UINT32_MAX : 1;
    for (uint32_t round = 0; round <= region->last; round++)
        for (uint32_t i = 1; i <= region->last; i++)
            for (uint32_t from = 0; from < region->last; from++)
                if (nodes[i].predecessors & 1U << from)
                    nodes[i].dominators &= nodes[from].dominators | 1U << i;
}

static bool is_join(const struct node *node)
{
    return node->predecessors & (node->predecessors - 1);
}

/* Few distinct types, so that phis can exchange their values. */
static void create_blocks(struct region *region)
{
    struct type types[] = {choose_type(VALUES), choose_type(VALUES), draw_type(VALUES)};
    uint32_t max_phi_count = DRAW_FROM(uint32_t, 2, 3, 3, 5, 5, 14);
    for (uint32_t i = 1; i <= region->last; i++) {
        struct node *node = &region->nodes[i];
        node->block = create_block();
        if (region->iteration_limit && is_join(node))
            arrput(node->phis, create_phi(node->block, region->nodes->counter.type));
        for (uint32_t left = is_join(node) || draw_chance(8) ? draw_below(max_phi_count) : 0; left;
             left--)
            arrput(node->phis, create_phi(node->block, types[draw_below(draw_between(1, 3))]));
    }
}

static void enter_node(struct region *region, uint32_t index)
{
    struct node *node = &region->nodes[index];
    generator.block = node->block;
    arrsetlen(generator.pool, region->scope);
    for (uint32_t i = 0; i < index; i++)
        for (size_t j = 0; node->dominators & 1U << i && j < arrlenu(region->nodes[i].values); j++)
            add_to_pool(region->nodes[i].values[j]);
    if (region->iteration_limit && is_join(node))
        node->counter = node->phis[0];
}

static struct typed_operand choose_phi_operand(const struct region *region, uint32_t from,
                                               uint32_t to, struct type type)
{
    const struct typed_operand *phis = region->nodes[to].phis;
    struct typed_operand sibling = phis[draw_below(arrlenu(phis))];
    if (region->nodes[from].dominators & 1U << to && is_same_type(sibling.type, type)
        && draw_chance(50))
        return sibling;
    return choose_operand(type);
}

static void connect_phis(struct region *region, uint32_t from, uint32_t to)
{
    struct node *target = &region->nodes[to];
    if (!is_join(target))
        target->counter = region->nodes[from].counter;
    for (size_t i = 0; i < arrlenu(target->phis); i++)
        add_phi_operand(target->block, i,
                        i == 0 && region->iteration_limit && is_join(target)
                            ? region->nodes[from].counter
                            : choose_phi_operand(region, from, to, target->phis[i].type));
}

/* The call's result replaces the operand of a phi on the edge on which it returns. */
static void emit_call_terminator(const struct region *region, const struct node *node,
                                 const struct callee *callee)
{
    const struct node *returned = &region->nodes[node->targets[0]];
    struct typed_operand result = emit_call(callee, 0);
    size_t last_phi = arrlenu(returned->phis) - 1;
    if (arrlenu(returned->phis) > 1 && is_same_type(returned->phis[last_phi].type, result.type))
        arrlast(generator.builder.blocks[returned->block][last_phi].operands) = result.operand;
    emit_nullary(SHAPE(on_unwind, .flags = 0));
    emit_successor(returned->block);
    emit_successor(region->nodes[node->targets[1]].block);
}

static void leave_node(struct region *region, uint32_t index, size_t first_value)
{
    struct node *node = &region->nodes[index];
    uint32_t blocks[MAX_TARGETS];
    bool has_backward_edge = false, dominates_others = false;
    for (uint32_t i = 0; i < node->target_count; i++) {
        blocks[i] = region->nodes[node->targets[i]].block;
        has_backward_edge |= node->targets[i] <= index;
    }
    for (uint32_t i = index + 1; i <= region->last; i++)
        dominates_others |= region->nodes[i].dominators >> index & 1;
    if (has_backward_edge)
        node->counter =
            EMIT(SHAPE(add, .type = node->counter.type, .flags = draw_flags(OP_add, i32_type)), 0,
                 node->counter, make_constant(node->counter.type, 1));
    for (uint32_t i = 0; i < node->target_count; i++)
        connect_phis(region, index, node->targets[i]);
    observe_pool(first_value, dominates_others ? 50 : 98);

    const struct callee *callee = node->target_count == 2 && !has_backward_edge && draw_chance(30)
        ? choose_callee()
        : nullptr;
    if (!node->target_count) {
        generate_function_exit();
    } else if (callee && callee->may_unwind) {
        emit_call_terminator(region, node, callee);
    } else if (has_backward_edge) {
        struct typed_operand is_under_limit =
            emit_comparison(IF_LESS | (draw_chance(50) ? AS_SIGNED : 0), node->counter,
                            make_constant(node->counter.type, region->iteration_limit));
        emit_terminator(blocks, node->target_count, &is_under_limit);
    } else {
        emit_terminator(blocks, node->target_count, nullptr);
    }
    for (size_t i = first_value; i < arrlenu(generator.pool); i++)
        arrput(node->values, generator.pool[i]);
}

void generate_region(uint32_t budget)
{
    struct region region = {
        .last = draw_between(2, budget < MAX_NODES - 3 ? budget + 2 : MAX_NODES - 1),
        .scope = arrlenu(generator.pool)};
    uint32_t repeat_count = generator.repeat_count;
    if (repeat_count < MAX_REPEAT_COUNT && draw_chance(55))
        region.iteration_limit = draw_between(2, 6);
    region.nodes->block = generator.block;
    region.nodes->counter = make_constant(draw_type(SCALAR_INTEGERS), 0);
    draw_edges(&region);
    compute_dominators(&region);
    create_blocks(&region);

    generator.repeat_count *= region.iteration_limit ? region.iteration_limit : 1;
    for (uint32_t i = 0; i <= region.last; i++) {
        enter_node(&region, i);
        size_t first_value = arrlenu(generator.pool);
        for (size_t j = 0; j < arrlenu(region.nodes[i].phis); j++)
            add_to_pool(region.nodes[i].phis[j]);
        if (i == region.last)
            break;
        uint32_t share = i == 0    ? 0
            : i + 1 == region.last ? budget
                                   : draw_below(2 * budget / (region.last - i) + 1);
        budget -= share;
        generate_statements(share);
        leave_node(&region, i, first_value);
    }
    generator.repeat_count = repeat_count;
    for (uint32_t i = 0; i <= region.last; i++) {
        arrfree(region.nodes[i].phis);
        arrfree(region.nodes[i].values);
    }
}
