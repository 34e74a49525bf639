/* Analyses of the generic IR, in the order in which they depend on each other. */
#pragma once

#include "translate/builtin/ir/ir.h"

/* Sets the reverse postorder, the predecessors and the loops. */
void analyze_control_flow(struct ir_function *function);
/* Sets each block's frequency, and turns the successors' weights into probabilities. */
void estimate_frequencies(struct ir_function *function);
/* Sets each node's use count, which stays 0 for a dead one, and `is_dirty` for the phis. */
void count_node_uses(struct ir_function *function);

static inline bool is_in_loop(const struct ir_function *function, block_id block, uint32_t loop)
{
    uint32_t inner = function->blocks[block].loop;
    while (function->loops[inner].depth > function->loops[loop].depth)
        inner = function->loops[inner].parent;
    return inner == loop;
}
