/* The control-flow graph of a function body. */
#pragma once

#include "abi/module.h"
#include "support/base/dominators.h"

struct flow {
    /* Sorted by target, then by source, without duplicates: the order of a phi's operands. */
    struct edge *edges;
    /* The edges into block N have the indices [first_edge[N], first_edge[N + 1]). */
    uint32_t *first_edge;
};

/* Every successor must be a block of `body`. */
struct flow find_flow(const struct body *body);
void free_flow(struct flow *flow);
/* The index of `edge.from` among the predecessors of `edge.to`. */
uint32_t get_predecessor_index(const struct flow *flow, struct edge edge);
