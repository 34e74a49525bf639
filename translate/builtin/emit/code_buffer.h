/* The bytes of one function, with branches whose size is settled last.
 *
 * Until then an offset is *raw*: each branch and each alignment takes one byte. */
#pragma once

#include "translate/builtin/ir/ir.h"

/* The blocks are the first labels. */
typedef uint32_t code_label;

constexpr code_label NO_LABEL = UINT32_MAX;

/* With NO_LABEL, it is padding up to a multiple of 2^`kind`. */
struct branch_fragment {
    uint32_t raw_offset, offset;
    code_label label;
    uint8_t size;
    uint8_t kind; /* This and `words` are the target's own. */
    uint32_t words[2];
};

/* One DW_CFA operation. */
struct frame_operation {
    uint32_t raw_offset;
    uint32_t end; /* In `frame_bytes`. */
};

/* The arrays are stb_ds arrays. */
struct code_buffer {
    const struct builtin_target *target;
    struct machine_code *output; /* Its offsets are raw too. */
    uint8_t *bytes;
    struct branch_fragment *fragments;
    uint32_t *labels; /* Raw offsets. */
    struct frame_operation *frame_operations;
    uint8_t *frame_bytes;
};

void reset_code_buffer(struct code_buffer *buffer, struct machine_code *output,
                       uint32_t label_count);
void free_code_buffer(struct code_buffer *buffer);

uint32_t get_raw_offset(const struct code_buffer *buffer);
void append_bytes(struct code_buffer *buffer, const uint8_t *bytes, size_t count);
void append_word(struct code_buffer *buffer, uint32_t word);
void add_relocation(struct code_buffer *buffer, struct code_relocation relocation);

code_label create_label(struct code_buffer *buffer);
void bind_label(struct code_buffer *buffer, code_label label);
/* It takes `label`, `kind` and `words` from `branch`. */
void append_branch(struct code_buffer *buffer, struct branch_fragment branch);
void append_alignment(struct code_buffer *buffer, unsigned alignment_log2);

/* These return an offset from SYMBOL_CONSTANTS. */
uint32_t add_pool_constant(struct code_buffer *buffer, struct ir_node *constant);
/* Appends a label's 32-bit address to the pool. */
uint32_t add_pool_label(struct code_buffer *buffer, code_label label);

/* The call frame information from here on. Registers have DWARF's numbers. */
void record_frame_address(struct code_buffer *buffer, unsigned reg, uint32_t offset);
void record_frame_size(struct code_buffer *buffer, uint32_t size);
/* `distance` is how far below the frame address it is saved. */
void record_saved_register(struct code_buffer *buffer, unsigned reg, uint32_t distance);
/* Around an epilogue. */
void remember_frame_state(struct code_buffer *buffer);
void restore_frame_state(struct code_buffer *buffer);
void write_frame_instructions(struct code_buffer *buffer);

/* Sizes the branches and writes the output. */
void finish_code(struct code_buffer *buffer);
/* After that. */
uint32_t get_final_offset(const struct code_buffer *buffer, uint32_t raw_offset);
