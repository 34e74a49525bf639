/* A switch as a search tree over ranges, bit tests and jump tables. */
#pragma once

#include "translate/builtin/ir/build.h"

struct switch_case {
    int64_t value;
    struct ir_successor successor;
};

/* Ends the current block. The cases are in rising signed order, and all weights are positive. A
 * default of NO_BLOCK is never taken; then there must be a case. */
void build_switch(struct ir_function *function, node_id value, const struct switch_case *cases,
                  uint32_t case_count, struct ir_successor fallback);
