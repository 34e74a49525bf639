/* Rewriting an operation that the target lacks in terms of simpler ones. */
#pragma once

#include "translate/builtin/ir/build.h"

bool needs_expansion(const struct ir_function *function, const struct operation *operation);
node_id expand_operation(struct ir_function *function, struct operation operation);

/* Each of these returns NULL_NODE for an operation that is not of its kind. */
node_id expand_division_by_constant(struct ir_function *function, struct operation operation);
node_id expand_bit_operation(struct ir_function *function, struct operation operation);
node_id expand_float_operation(struct ir_function *function, struct operation operation);
node_id expand_lane_access(struct ir_function *function, struct operation operation);
node_id expand_pair_operation(struct ir_function *function, struct operation operation);
node_id expand_to_runtime_call(struct ir_function *function, struct operation operation);

/* For a dividend that is a multiple of `divisor`, which is not 0. */
node_id build_exact_division(struct ir_function *function, bool is_signed, node_id dividend,
                             int64_t divisor);

/* `high` joined above `low` and shifted by the i32 `count` modulo their width: the upper half for
 * a left shift, and otherwise the lower. */
node_id build_funnel_shift(struct ir_function *function, bool is_left, node_id high, node_id low,
                           node_id count);
