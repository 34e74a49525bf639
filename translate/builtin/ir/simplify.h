/* Constant folding and identities, mostly for what legalization itself produces. */
#pragma once

#include "translate/builtin/ir/build.h"

/* Returns an equivalent value, or NULL_NODE after putting `operation` in canonical form: a constant
 * operand is on the right, and no constant is subtracted. */
node_id simplify_operation(struct ir_function *function, struct operation *operation);

/* The `width` of a new node. It holds for every execution, even one that computes poison. */
unsigned compute_width(const struct ir_function *function, const struct ir_node *node);
