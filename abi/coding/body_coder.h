/* State shared by the files that encode and decode a function body. */
#pragma once

#include "abi/coding/form.h"
#include "abi/coding/move_to_front.h"

enum { MAX_RANK = 1 << 30 };

/* A block, indexed in order of first appearance: its start or the first branch to it. */
struct target {
    uint32_t block;            /* When reading, NO_INDEX until it starts. */
    uint32_t last_predecessor; /* Or NO_INDEX. */
    bool has_phi_types;
    uint32_t first_type, phi_count; /* In the coder's `phi_types`. */
    uint32_t first_phi;             /* In the body's instructions. */
    uint32_t edge_count;            /* The distinct predecessors so far, if it has phis. */
    uint32_t last_phi_operands; /* Where the latest edge starts in the coder's `phi_operands`. */
};

/* An edge into a target that has phis. */
struct phi_edge {
    uint32_t target, predecessor_index;
};

/* What remains of a group's limits. */
struct budget {
    size_t instructions, operands;
};

/* Reused for all functions of a group, so that its arrays are allocated once. */
struct body_coder {
    struct coder *coder;
    struct form_table *forms;
    const struct module *module;
    const struct function *function;
    struct body *body;
    struct budget budget;

    uint32_t value_count;
    struct move_to_front_list values[SCALAR_COUNT];
    uint32_t *remaining_uses; /* Writing: by value. */

    uint32_t block;
    struct target *targets;
    struct move_to_front_list recent_targets; /* Only targets that have not started. */
    uint32_t *block_targets;     /* By block; NO_INDEX for one that is not known yet. */
    uint32_t *block_starts;      /* Writing: each block's first instruction. */
    uint32_t *successor_targets; /* By successor of the current terminator. */
    struct type *phi_types;
    struct phi_edge *phi_edges;
    struct operand *phi_operands; /* For each of `phi_edges`, one per phi of its target. */
};

/* Both reject a group that exceeds its budget. Successors and labels count as operands. */
static inline bool charge_instruction(struct body_coder *state)
{
    if (!state->budget.instructions)
        return reject(state->coder->error, "stream.limit", "a group has more than %d instructions",
                      MAX_INSTRUCTIONS);
    state->budget.instructions--;
    return true;
}

static inline bool charge_operands(struct body_coder *state, uint32_t count)
{
    if (count > state->budget.operands)
        return reject(state->coder->error, "stream.limit", "a group has more than %d operands",
                      MAX_OPERANDS);
    state->budget.operands -= count;
    return true;
}

/* Codes from `first_pair` on come in pairs. The form's `field` selects the member of the pair, and
 * `stream` has the index of the pair. */
static inline uint32_t code_in_form(struct coder *coder, uint32_t *field, enum stream stream,
                                    uint32_t first_pair, uint32_t code)
{
    if (!coder->is_reading)
        *field = code < first_pair ? code : first_pair + (code - first_pair) % 2;
    if (*field < first_pair)
        return *field;
    return *field + 2 * code_bounded(coder, stream, (code - *field) / 2, MAX_RANK, "a rank");
}

static inline void define_value(struct body_coder *state, struct type type, bool is_listed)
{
    if (is_listed)
        push_front(&state->values[type.scalar], state->value_count);
    state->value_count++;
}

/* operands.c */

void count_uses(struct body_coder *state);
void code_operands(struct body_coder *state, struct instruction *instruction, struct form *form);
/* `previous` is null for the first predecessor. */
struct operand code_phi_operand(struct body_coder *state, struct operand operand, struct type type,
                                const struct operand *previous);

/* blocks.c */

void start_blocks(struct body_coder *state);
/* Codes the successors, which block comes next, and the operands of the successors' phis. */
void code_terminator(struct body_coder *state, struct instruction *terminator, struct form *form);
/* Enters the block that comes next, and returns how many phis it starts with. */
uint32_t start_next_block(struct body_coder *state);
void finish_blocks(struct body_coder *state);
void free_blocks(struct body_coder *state);
