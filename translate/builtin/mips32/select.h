/* What the files of the MIPS selector share. */
#pragma once

#include "translate/builtin/mips32/encode.h"
#include "translate/builtin/select/select.h"

/* select.c */
void select_mips_node(struct selector *selector, node_id id);
/* Adds a register operand; for the integer 0, that is $zero. */
void use_source(struct selector *selector, node_id value);
/* These define `result`, or an i32 temporary if that is null, and return it. `right` may be null.
 */
node_id add_register_form(struct selector *selector, enum mips_opcode opcode, node_id result,
                          node_id left, node_id right);
node_id add_immediate_form(struct selector *selector, enum mips_opcode opcode, node_id result,
                           node_id left, int64_t immediate);
/* Starts an instruction that changes a copy of `initial` into `result`. */
void add_tied_form(struct selector *selector, enum mips_opcode opcode, node_id result,
                   node_id initial);

/* select_condition.c */
void select_mips_branch(struct selector *selector, node_id condition);
void select_mips_comparison(struct selector *selector, node_id id);
void select_mips_conditional_move(struct selector *selector, node_id id);

/* select_memory.c */
void select_mips_load(struct selector *selector, node_id result, struct ir_node load,
                      bool is_signed);
void select_mips_store(struct selector *selector, struct ir_node store);
void select_mips_prefetch(struct selector *selector, struct ir_node prefetch);
void select_mips_atomic(struct selector *selector, node_id id);
