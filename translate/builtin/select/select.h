/* Instruction selection: maximal munch, from the last node to the first. A node without effects
 * gets instructions only if a later one asks for its register, so a target folds a node into its
 * user simply by not asking. */
#pragma once

#include "translate/builtin/ir/build.h"
#include "translate/builtin/ir/machine_ir.h"

struct hoisted_constant;

struct selector {
    struct machine_function *output;
    struct ir_function *function;
    block_id block;
    node_id barrier;   /* The last node with an effect before the one being selected. */
    uint32_t location; /* For new instructions. */
    struct hoisted_constant **hoisted; /* A list for each block. */
};

void select_instructions(struct machine_function *output);

/* The rest is for the targets. Nodes' addresses change when a temporary or a constant is added,
 * and an instruction's when the next is. Operands go to the latest instruction. */

struct machine_instruction *add_instruction(struct selector *selector, uint16_t opcode,
                                            enum ir_type type);
struct machine_instruction *get_last_instruction(const struct selector *selector);
node_id create_temporary(struct selector *selector, enum ir_type type);

/* A tied definition comes first, and its use next. */
void define_value(struct selector *selector, node_id value, enum operand_tie tie);
void define_fixed(struct selector *selector, node_id value, physical_register reg);
void use_value(struct selector *selector, node_id value, enum operand_constraint constraint);
void use_late(struct selector *selector, node_id value);
void use_fixed(struct selector *selector, node_id value, physical_register reg);
void add_scratch_register(struct selector *selector, enum ir_type type);
void add_copy(struct selector *selector, node_id destination, node_id source);

static inline struct ir_node read_node(const struct selector *selector, node_id id)
{
    return *get_node(selector->function, id);
}

/* Whether computing the node here runs it no more often than where it is. */
bool is_in_same_loop(const struct selector *selector, node_id id);
/* Whether the node has this opcode, and folding it into its user saves an instruction. */
bool can_fold(const struct selector *selector, node_id id, enum ir_opcode opcode);
/* Likewise for a part of an address, which may be folded into several accesses. */
bool can_fold_into_address(const struct selector *selector, node_id id, enum ir_opcode opcode);
/* Whether the node is a load with one use that would read the same bytes here. */
bool can_fold_load(const struct selector *selector, node_id id);
/* Whether the node is a comparison that is better repeated here than kept in a register. */
bool can_fold_comparison(const struct selector *selector, node_id id);
/* Removes a mask of all the bits that the hardware reads from a count for a shift of `type`. */
node_id strip_count_mask(const struct selector *selector, node_id count, enum ir_type type);
