/* How often each block runs: branch weights and static heuristics, propagated through the loops
 * from the innermost outward (Wu and Larus). */
#include <sys/param.h>

#include "support/base/containers.h"
#include "translate/builtin/analysis/analysis.h"

constexpr float COLD_FACTOR = 1.0F / 1024;
constexpr float LOOP_EXIT_FACTOR = 1.0F / 16;
constexpr float EQUALITY_FACTOR = 0.6F;
constexpr float MAX_TRIP_COUNT = 32;
/* Weights that differ more than this come from the program, and override the heuristics. */
constexpr float STRONG_BIAS = 8;
/* Code that seldom runs still takes space, so the allocator must not ignore it. */
constexpr uint32_t MIN_FREQUENCY = ENTRY_FREQUENCY / 128;
constexpr uint32_t MAX_FREQUENCY = 1 << 28;

static void find_cold_blocks(struct ir_function *function)
{
    for (uint32_t i = function->reachable_count; i-- > 0;) {
        block_id block = function->order[i];
        bool leads_to_cold = function->blocks[block].successor_count
            || get_terminator(function, block)->opcode == IR_TRAP;
        FOR_EACH_SUCCESSOR (edge, function, block)
            leads_to_cold &= function->blocks[edge->block].is_cold;
        function->blocks[block].is_cold |= leads_to_cold;
    }
}

/* An integer is seldom equal to a given one, or negative. Returns the unlikely successor or -1. */
static int find_unlikely_successor(const struct ir_function *function, const struct ir_node *branch)
{
    const struct ir_node *condition = get_node(function, branch->operands[0]);
    if (condition->opcode != IR_COMPARE)
        return -1;
    bool is_with_zero = is_constant_equal(function, condition->operands[1], 0);
    if (condition->variant == IF_EQUAL
        || (condition->variant == (AS_SIGNED | IF_LESS) && is_with_zero))
        return 0;
    return condition->variant == IF_NOT_EQUAL ? 1 : -1;
}

static void estimate_probabilities(struct ir_function *function, block_id block)
{
    const struct ir_block *source = &function->blocks[block];
    struct ir_successor *edges = function->successors + source->first_successor;
    const struct ir_node *terminator = get_terminator(function, block);
    bool is_biased = false;
    if (terminator->opcode == IR_BRANCH) {
        is_biased = edges[0].weight > STRONG_BIAS * edges[1].weight
            || edges[1].weight > STRONG_BIAS * edges[0].weight;
        int unlikely = find_unlikely_successor(function, terminator);
        if (unlikely >= 0 && !is_biased)
            edges[unlikely].weight =
                (edges[unlikely].weight ? edges[unlikely].weight : 1) * EQUALITY_FACTOR;
    }
    float total = 0;
    FOR_EACH_SUCCESSOR (edge, function, block) {
        edge->weight = edge->weight ? edge->weight : 1;
        if (function->blocks[edge->block].is_cold)
            edge->weight *= COLD_FACTOR;
        else if (!is_biased && !is_in_loop(function, edge->block, source->loop))
            edge->weight *= LOOP_EXIT_FACTOR;
        total += edge->weight;
    }
    FOR_EACH_SUCCESSOR (edge, function, block)
        edge->weight /= total;
}

struct loop_estimate {
    float back_edge_mass, trip_count;
};

/* Runs each loop of this depth once, or for depth 0 the function. The deeper loops' trip counts are
 * known, and this finds those of the depth itself. */
static void propagate_mass(const struct ir_function *function, uint32_t depth, float *masses,
                           struct loop_estimate *estimates)
{
    memset(masses, 0, arrlenu(function->blocks) * sizeof *masses);
    for (uint32_t i = 0; i < function->reachable_count; i++) {
        block_id block = function->order[i];
        uint32_t loop = function->blocks[block].loop;
        if (function->loops[loop].depth < depth)
            continue;
        if (function->loops[loop].header == block)
            masses[block] = function->loops[loop].depth == depth
                ? 1
                : masses[block] * estimates[loop].trip_count;
        while (function->loops[loop].depth > depth)
            loop = function->loops[loop].parent;
        FOR_EACH_SUCCESSOR (edge, function, block) {
            float mass = masses[block] * edge->weight;
            if (edge->block == function->loops[loop].header)
                estimates[loop].back_edge_mass += mass;
            else if (function->blocks[edge->block].order_index > i
                     && is_in_loop(function, edge->block, loop))
                masses[edge->block] += mass;
        }
    }
    for (uint32_t i = 1; i < function->loop_count; i++)
        if (function->loops[i].depth == depth)
            estimates[i].trip_count = 1 / MAX(1 - estimates[i].back_edge_mass, 1 / MAX_TRIP_COUNT);
}

void estimate_frequencies(struct ir_function *function)
{
    find_cold_blocks(function);
    uint32_t depth = 0;
    for (uint32_t i = 0; i < function->reachable_count; i++) {
        estimate_probabilities(function, function->order[i]);
        depth = MAX(depth, function->loops[function->blocks[function->order[i]].loop].depth);
    }
    float *masses = NEW_ARRAY(&function->arena, float, arrlenu(function->blocks));
    struct loop_estimate *estimates =
        NEW_ARRAY(&function->arena, struct loop_estimate, function->loop_count);
    do
        propagate_mass(function, depth, masses, estimates);
    while (depth--);
    for (uint32_t i = 0; i < function->reachable_count; i++) {
        float frequency = masses[function->order[i]] * ENTRY_FREQUENCY;
        function->blocks[function->order[i]].frequency =
            MIN_FREQUENCY + (frequency < MAX_FREQUENCY ? (uint32_t)frequency : MAX_FREQUENCY);
    }
}
