/* From allocated machine instructions to bytes: the frame, the order of blocks, and the walk. */
#pragma once

#include "translate/builtin/emit/code_buffer.h"
#include "translate/builtin/ir/machine_ir.h"

/* From the stack pointer up: outgoing arguments, spill slots, other objects, the save area, and
 * the caller's arguments. In a function that moves the stack pointer, the frame pointer keeps the
 * value that it had after the prologue. */
struct frame {
    register_mask saved_registers; /* Without the return address. */
    uint32_t local_size, size;     /* Without and with the save area. */
    bool has_frame_pointer, saves_return_address;
};

/* A frame of this size or less needs no probe; callees allow for that. */
enum { MAX_UNPROBED_SIZE = 1024 };

struct emitter {
    struct machine_function *function;
    struct ir_function *ir;
    const struct builtin_target *target;
    struct code_buffer *buffer;
    struct frame frame;
    block_id *destinations; /* For each block: the first from there on that has code. */
    block_id block;
    const struct machine_instruction *instruction;

    /* For a target's peephole optimizations: what it knows of the code that ends at `raw_offset`.
     * Every label resets it. */
    struct {
        uint32_t raw_offset, data;
    } previous;
};

/* Returns false if the frame is too large to address. */
[[nodiscard]] bool emit_function(struct machine_function *function, struct code_buffer *buffer,
                                 struct machine_code *output);

/* frame.c */
[[nodiscard]] bool lay_out_frame(struct emitter *emitter);

struct frame_address {
    physical_register base;
    int32_t offset;
};

struct frame_address get_frame_address(const struct emitter *emitter, uint32_t object,
                                       int32_t offset);

/* block_order.c: sets `destinations`. Returns the blocks that have code, ending with NO_BLOCK. */
const block_id *order_code_blocks(struct emitter *emitter);

/* Adds the current block's successors to the constant pool. Returns the table's offset. */
uint32_t add_jump_table(struct emitter *emitter);
