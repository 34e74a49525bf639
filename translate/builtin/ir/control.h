/* Building blocks, phis and terminators. */
#pragma once

#include "translate/builtin/ir/ir.h"

block_id create_block(struct ir_function *function);
/* The block before it must have its terminator. */
void start_block(struct ir_function *function, block_id block);
/* A block's phis must be added one after another. */
node_id add_phi(struct ir_function *function, block_id block, enum ir_type type);

/* Appends to the current block's successors. */
void add_successor(struct ir_function *function, block_id target, float weight);
/* Adds the terminator. For one with arguments, they are those from `first_argument` on. */
void end_block(struct ir_function *function, enum ir_opcode opcode, node_id operand,
               uint32_t first_argument);

void build_jump(struct ir_function *function, block_id target, const node_id *values,
                size_t value_count);
/* Weights of 0 mean that they are not known. */
void build_branch(struct ir_function *function, node_id condition, struct ir_successor if_true,
                  struct ir_successor if_false);
/* Branches to `target`, which seldom happens, and otherwise continues in a new block. */
void build_rare_exit(struct ir_function *function, node_id condition, block_id target);

/* A loop that counts an i32 from 0 to a positive limit. */
struct counted_loop {
    block_id header;
    node_id index;
};

struct counted_loop begin_counted_loop(struct ir_function *function);
void end_counted_loop(struct ir_function *function, struct counted_loop loop, uint32_t limit);
