/* What the selectors share. */
#pragma once

#include "translate/builtin/aarch64/encode.h"
#include "translate/builtin/select/select.h"

/* select.c */
void declare_a64_operations(struct builtin_target *target);
void select_a64_node(struct selector *selector, node_id id);
/* Starts an instruction. Without a `result`, the D field is the zero register, or is left out for
 * the comparisons that have none. */
void begin_a64(struct selector *selector, enum a64_opcode opcode, enum ir_type type, node_id result,
               uint32_t immediate);
/* The same with up to two register operands. */
void add_a64(struct selector *selector, enum a64_opcode opcode, enum ir_type type, node_id result,
             node_id first, node_id second, uint32_t immediate);
/* For a result that replaces `accumulator`. */
void add_a64_tied(struct selector *selector, enum a64_opcode opcode, enum ir_type type,
                  node_id result, node_id accumulator, node_id first, node_id second);
/* For a field in which 31 is the zero register. NULL_NODE stands for 0. */
void use_a64_operand(struct selector *selector, node_id value);

/* select_memory.c */
void select_a64_load(struct selector *selector, enum a64_opcode opcode, node_id result,
                     node_id load);
void select_a64_store(struct selector *selector, struct ir_node node);
void select_a64_atomic(struct selector *selector, node_id id);

/* select_integer.c */
/* For ADD, SUB or SUBS. */
void add_a64_arithmetic(struct selector *selector, enum a64_opcode opcode, enum ir_type type,
                        node_id result, node_id left, node_id right);
/* For AND, ORR, EOR or ANDS. */
void add_a64_logic(struct selector *selector, enum a64_opcode opcode, node_id result,
                   struct ir_node node);
bool is_complex_a64_operand(const struct selector *selector, node_id id);
/* Returns false for an operation that is always the same instruction. */
bool select_a64_integer(struct selector *selector, node_id id);

/* select_condition.c */
/* Sets the flags from a value that is 0 or 1, and returns the condition that holds for 1. */
enum a64_condition select_a64_condition(struct selector *selector, node_id id);
void add_a64_conditional(struct selector *selector, enum a64_opcode opcode, node_id result,
                         enum a64_condition condition, node_id if_true, node_id if_false);
void select_a64_comparison(struct selector *selector, node_id id);
void select_a64_select(struct selector *selector, node_id id);
void select_a64_branch(struct selector *selector, node_id condition);

/* select_vector.c: returns false as select_a64_integer does. */
bool select_a64_vector(struct selector *selector, node_id id);
