#include "abi/flow.h"

#include "support/base/containers.h"

/* A counting sort by target. It is stable, and the blocks are visited in order. */
struct flow find_flow(const struct body *body)
{
    uint32_t block_count = body->block_count;
    struct flow flow = {
        .edges = allocate(arrlenu(body->successors), sizeof *flow.edges),
        .first_edge = allocate(block_count + 1, sizeof *flow.first_edge),
    };
    uint32_t *ends = flow.first_edge + 1;
    for (size_t i = 0, count = arrlenu(body->instructions); i < count; i++)
        for (uint32_t j = 0; j < body->instructions[i].successor_count; j++)
            ends[get_successors(body, &body->instructions[i])[j].block]++;
    for (uint32_t block = 0, start = 0; block < block_count; block++) {
        uint32_t count = ends[block];
        ends[block] = start;
        start += count;
    }
    uint32_t source = 0;
    for (size_t i = 0, count = arrlenu(body->instructions); i < count; i++) {
        const struct instruction *instruction = &body->instructions[i];
        for (uint32_t j = 0; j < instruction->successor_count; j++) {
            uint32_t target = get_successors(body, instruction)[j].block;
            flow.edges[ends[target]++] = (struct edge){source, target};
        }
        source += get_instruction_kind(instruction)->terminator != TERMINATOR_NONE;
    }

    uint32_t unique_count = 0;
    for (uint32_t block = 0, i = 0; block < block_count; block++) {
        for (uint32_t previous_source = NO_NODE; i < ends[block]; i++)
            if (flow.edges[i].from != previous_source) {
                previous_source = flow.edges[i].from;
                flow.edges[unique_count++] = flow.edges[i];
            }
        ends[block] = unique_count;
    }
    return flow;
}

void free_flow(struct flow *flow)
{
    free(flow->edges);
    free(flow->first_edge);
}

static int compare_sources(const void *first, const void *second)
{
    const struct edge *a = first, *b = second;
    return (a->from > b->from) - (a->from < b->from);
}

uint32_t get_predecessor_index(const struct flow *flow, struct edge edge)
{
    const struct edge *first = flow->edges + flow->first_edge[edge.to];
    size_t count = flow->first_edge[edge.to + 1] - flow->first_edge[edge.to];
    const struct edge *found = bsearch(&edge, first, count, sizeof edge, compare_sources);
    return (uint32_t)(found - first);
}
