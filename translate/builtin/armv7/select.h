/* What the parts of instruction selection share. An instruction's `immediate` holds the bits of
 * its encoding that are not registers. */
#pragma once

#include "translate/builtin/armv7/encode.h"
#include "translate/builtin/select/select.h"

/* The last operand of a data-processing instruction. With no `value`, it is an immediate. */
struct flexible_operand {
    node_id value, count;
    uint32_t bits;
};

/* A data-processing instruction but for its result. A move has no `left`. */
struct data_operation {
    enum arm_opcode opcode;
    node_id left;
    struct flexible_operand right;
};

/* select.c */
void select_arm_node(struct selector *selector, node_id id);
/* An unconditional instruction whose operands are `result` and `sources`, except for null ones. */
struct machine_instruction *add_arm(struct selector *selector, enum arm_opcode opcode,
                                    enum ir_type type, node_id result, const node_id sources[3]);
/* Half 0 is the low one. */
node_id get_pair_half(const struct selector *selector, node_id pair, unsigned half);

/* select_integer.c */
/* It may replace `opcode` with one that takes the negated or inverted constant, or that has its
 * operands in the other order. */
struct data_operation match_data_operation(const struct selector *selector, enum arm_opcode opcode,
                                           node_id left, node_id right);
struct machine_instruction *add_data_operation(struct selector *selector, node_id result,
                                               struct data_operation operation);
/* Returns ARM_NO_OPCODE unless `opcode` is an addition, a subtraction or a bitwise operation. */
enum arm_opcode get_data_opcode(enum ir_opcode opcode);
void select_arm_integer(struct selector *selector, node_id id);

/* select_condition.c */
/* Sets the flags, and returns the condition under which the boolean `id` is 1. */
enum arm_condition select_arm_condition(struct selector *selector, node_id id);
void select_arm_comparison_value(struct selector *selector, node_id id);
void select_arm_conditional_move(struct selector *selector, node_id id);

/* select_memory.c */
void select_arm_access(struct selector *selector, node_id id);
/* `result` is null for a store or a prefetch. */
void add_arm_access(struct selector *selector, enum arm_opcode opcode, node_id result,
                    node_id access);

/* atomics.c */
void select_arm_atomic(struct selector *selector, node_id id);
