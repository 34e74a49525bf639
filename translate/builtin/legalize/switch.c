#include "translate/builtin/legalize/switch.h"

#include "translate/builtin/ir/control.h"

enum {
    MIN_TABLE_RANGES = 4,
    MAX_ENTRIES_PER_RANGE = 8,
    MIN_BIT_TEST_RANGES = 3,
    MAX_BIT_TEST_TARGETS = 2,
    MAX_LINEAR_CLUSTERS = 3,
};

enum cluster_kind : uint8_t { CLUSTER_RANGE, CLUSTER_BIT_TESTS, CLUSTER_TABLE };

/* The cases with indices [first, end). */
struct cluster {
    enum cluster_kind kind;
    uint32_t first, end;
    float weight;
};

struct switch_lowering {
    struct ir_function *function;
    node_id value;
    const struct switch_case *cases;
    uint32_t case_count;
    struct ir_successor fallback;
};

static uint64_t get_distance(const struct switch_lowering *state, uint32_t first, uint32_t last)
{
    return (uint64_t)state->cases[last].value - (uint64_t)state->cases[first].value;
}

static bool continues_range(const struct switch_lowering *state, uint32_t index)
{
    return get_distance(state, index - 1, index) == 1
        && state->cases[index - 1].successor.block == state->cases[index].successor.block;
}

/* Each of these returns the end of the longest such cluster from `first`, or 0 if it is too short.
 */

static uint32_t find_table_end(const struct switch_lowering *state, uint32_t first)
{
    uint32_t end = first + 1, range_count = 1;
    for (; end < state->case_count; end++) {
        uint32_t count = range_count + !continues_range(state, end);
        if (get_distance(state, first, end) > MAX_ENTRIES_PER_RANGE * (count + 2))
            break;
        range_count = count;
    }
    return range_count >= MIN_TABLE_RANGES ? end : 0;
}

static uint32_t find_bit_test_end(const struct switch_lowering *state, uint32_t first)
{
    block_id targets[MAX_BIT_TEST_TARGETS] = {state->cases[first].successor.block, NO_BLOCK};
    uint32_t end = first + 1, range_count = 1;
    for (; end < state->case_count
         && get_distance(state, first, end) < 8 * state->function->target->word_size;
         end++) {
        block_id target = state->cases[end].successor.block;
        if (target != targets[0] && targets[1] == NO_BLOCK)
            targets[1] = target;
        if (target != targets[0] && target != targets[1])
            break;
        range_count += !continues_range(state, end);
    }
    return range_count >= MIN_BIT_TEST_RANGES + (targets[1] != NO_BLOCK) ? end : 0;
}

static struct cluster find_cluster(const struct switch_lowering *state, uint32_t first)
{
    uint32_t table_end = find_table_end(state, first), bits_end = find_bit_test_end(state, first);
    struct cluster cluster = {CLUSTER_RANGE, first, first + 1, 0};
    if (table_end > bits_end)
        cluster = (struct cluster){CLUSTER_TABLE, first, table_end, 0};
    else if (bits_end)
        cluster = (struct cluster){CLUSTER_BIT_TESTS, first, bits_end, 0};
    while (cluster.kind == CLUSTER_RANGE && cluster.end < state->case_count
           && continues_range(state, cluster.end))
        cluster.end++;
    for (uint32_t i = first; i < cluster.end; i++)
        cluster.weight += state->cases[i].successor.weight;
    return cluster;
}

static void build_table(const struct switch_lowering *state, struct cluster cluster, node_id index,
                        int64_t base)
{
    constexpr float HOLE_WEIGHT = 1.0F / 64;
    struct ir_successor hole = {state->fallback.block, state->fallback.weight * HOLE_WEIGHT};
    if (hole.block == NO_BLOCK)
        hole.block = state->cases[cluster.first].successor.block;
    uint64_t next = 0;
    for (uint32_t i = cluster.first; i < cluster.end; i++, next++) {
        for (; next < (uint64_t)state->cases[i].value - (uint64_t)base; next++)
            add_successor(state->function, hole.block, hole.weight);
        add_successor(state->function, state->cases[i].successor.block,
                      state->cases[i].successor.weight);
    }
    end_block(state->function, IR_JUMP_TABLE, index, 0);
}

static void build_bit_tests(const struct switch_lowering *state, struct cluster cluster,
                            node_id index, int64_t base)
{
    struct ir_function *function = state->function;
    struct ir_successor targets[MAX_BIT_TEST_TARGETS] = {};
    uint64_t masks[MAX_BIT_TEST_TARGETS] = {};
    for (uint32_t i = cluster.first; i < cluster.end; i++) {
        struct ir_successor successor = state->cases[i].successor;
        unsigned group = successor.block != state->cases[cluster.first].successor.block;
        masks[group] |= UINT64_C(1) << ((uint64_t)state->cases[i].value - (uint64_t)base);
        targets[group] =
            (struct ir_successor){successor.block, targets[group].weight + successor.weight};
    }
    /* Every index must be below the width, also one that only the other mask has. */
    enum ir_type type = (masks[0] | masks[1]) >> 32 ? IR_I64 : IR_I32;
    for (unsigned i = 0; i < MAX_BIT_TEST_TARGETS && masks[i]; i++) {
        node_id mask = make_constant(function, type, (int64_t)masks[i]);
        node_id bit =
            build_immediate(function, IR_AND, build_binary(function, IR_LSHR, mask, index), 1);
        block_id next = create_block(function);
        build_branch(
            function, build_compare_immediate(function, IF_NOT_EQUAL, bit, 0), targets[i],
            (struct ir_successor){next, state->fallback.weight + (i ? 0 : targets[1].weight)});
        start_block(function, next);
    }
    build_jump(function,
               state->fallback.block == NO_BLOCK ? targets[0].block : state->fallback.block,
               nullptr, 0);
}

/* Values outside the cluster's bounds go to `miss`, unless that is NO_BLOCK. */
static void build_cluster(const struct switch_lowering *state, struct cluster cluster,
                          struct ir_successor miss)
{
    struct ir_function *function = state->function;
    int64_t base = state->cases[cluster.first].value, last = state->cases[cluster.end - 1].value;
    /* A few more entries or bits save the subtraction, if the values below go to the default. */
    if (cluster.kind != CLUSTER_RANGE && !cluster.first && base > 0
        && (cluster.kind == CLUSTER_TABLE ? base <= MAX_ENTRIES_PER_RANGE : last < 32))
        base = 0;
    node_id index = build_immediate(function, IR_SUB, state->value, base);
    struct ir_successor hit = {state->cases[cluster.first].successor.block, cluster.weight};
    if (cluster.kind != CLUSTER_RANGE)
        hit.block = create_block(function);

    if (miss.block == NO_BLOCK)
        build_jump(function, hit.block, nullptr, 0);
    else if (base == last)
        build_branch(function, build_compare_immediate(function, IF_EQUAL, state->value, base), hit,
                     miss);
    else
        build_branch(function,
                     build_compare_immediate(function, IF_LESS | IF_EQUAL, index,
                                             (int64_t)((uint64_t)last - (uint64_t)base)),
                     hit, miss);
    if (cluster.kind == CLUSTER_RANGE)
        return;
    start_block(function, hit.block);
    if (get_type(function, index) == IR_I64)
        index = build_unary(function, IR_TRUNCATE, IR_I64, index);
    (cluster.kind == CLUSTER_TABLE ? build_table : build_bit_tests)(state, cluster, index, base);
}

static float sum_weights(const struct cluster *clusters, uint32_t count)
{
    float sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += clusters[i].weight;
    return sum;
}

static void build_tree(const struct switch_lowering *state, const struct cluster *clusters,
                       uint32_t count, float default_weight)
{
    struct ir_function *function = state->function;
    if (count == 1) {
        build_cluster(state, *clusters,
                      (struct ir_successor){state->fallback.block, default_weight});
        return;
    }
    uint32_t split = count > MAX_LINEAR_CLUSTERS ? count / 2 : 1;
    if (split > 1)
        default_weight /= 2;
    struct ir_successor upper = {create_block(function),
                                 sum_weights(clusters + split, count - split) + default_weight};
    if (split > 1) {
        struct ir_successor lower = {create_block(function),
                                     sum_weights(clusters, split) + default_weight};
        build_branch(function,
                     build_compare_immediate(function, AS_SIGNED | IF_LESS, state->value,
                                             state->cases[clusters[split].first].value),
                     lower, upper);
        start_block(function, lower.block);
        build_tree(state, clusters, split, default_weight);
    } else {
        build_cluster(state, *clusters, upper);
    }
    start_block(function, upper.block);
    build_tree(state, clusters + split, count - split, default_weight);
}

void build_switch(struct ir_function *function, node_id value, const struct switch_case *cases,
                  uint32_t case_count, struct ir_successor fallback)
{
    if (!case_count) {
        build_jump(function, fallback.block, nullptr, 0);
        return;
    }
    struct switch_lowering state = {function, value, cases, case_count, fallback};
    struct cluster *clusters = NEW_ARRAY(&function->arena, struct cluster, case_count);
    uint32_t count = 0;
    for (uint32_t first = 0; first < case_count; first = clusters[count++].end)
        clusters[count] = find_cluster(&state, first);
    build_tree(&state, clusters, count, fallback.weight);
}
