/* The dominator tree of a graph whose nodes are indices and whose entry is node 0. */
#pragma once

#include <stdint.h>

#define NO_NODE UINT32_MAX

struct edge {
    uint32_t from, to;
};

struct dominator_node {
    uint32_t parent;      /* NO_NODE for the entry and for unreachable nodes. */
    uint32_t first, size; /* The subtree's range in a preorder walk; empty if unreachable. */
};

/* Returns one element per node, which the caller frees. Takes O(edges * log nodes) time. */
struct dominator_node *find_dominators(uint32_t node_count, const struct edge *edges,
                                       uint32_t edge_count);

/* A reachable node dominates itself. An unreachable one neither dominates nor is dominated. */
static inline bool dominates(const struct dominator_node *tree, uint32_t dominator, uint32_t node)
{
    return tree[node].size && tree[node].first - tree[dominator].first < tree[dominator].size;
}
