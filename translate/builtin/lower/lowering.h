/* What the files that lower one function share. */
#pragma once

#include "abi/flow.h"
#include "translate/builtin/ir/control.h"
#include "translate/builtin/legalize/memory.h"

/* A scalar of i8 or i16 is an i32 node whose upper bits are arbitrary, unless its `width` says
 * otherwise. An i1 is always 0 or 1. The same holds for a vector's lanes. */
enum value_form : uint8_t {
    FORM_NODE,     /* A scalar, or a vector with that node in every lane. */
    FORM_DEFERRED, /* A scalar that is not built yet; `index` is into `increments`. */
    FORM_LANES,    /* A node for each lane, from `index` on in `parts`. */
    FORM_CHUNKS,   /* Likewise, a vector node for each 16 bytes. */
    FORM_MASKS,    /* Likewise for lanes of i1, which are 0 or all ones in `chunk_type`. */
    FORM_MEMORY,   /* In frame object `index`, with a byte for a lane of i1. */
};

struct lowered_value {
    enum value_form form;
    enum ir_type chunk_type;
    uint32_t index;
};

/* Longer vectors stay in memory, and operations on them are loops. */
enum { MAX_UNROLLED_LANES = 64, MAX_CHUNKS = 4 };

struct source_block {
    uint32_t first_instruction, first_value, phi_count;
    block_id block;
    block_id landing;           /* Its labels' address; 0 if it has none. */
    uint32_t indirect_count;    /* Of the blocks whose jump_indirect goes to it. */
    uint32_t last_indirect;     /* One more than the latest of them to be counted. */
    uint32_t phi_transfer_slot; /* A frame object, if several of them pass values to its phis. */
    block_id edge_block;        /* Sets its phis on the edge from `edge_source`. */
    uint32_t edge_source;       /* One more than a source block. */
};

/* A phi plus a constant. Built as late as possible, it can share the phi's register. */
struct deferred_increment {
    uint32_t value;
    node_id base;
    int64_t addend;
};

enum { BUFFER_SIZE_CLASSES = 16 };

struct lowering {
    struct ir_function *function;
    const struct module *module;
    const struct function *source;
    const struct body *body;
    struct flow flow;
    struct source_block *blocks;
    struct lowered_value *values;
    uint32_t value_count;
    uint32_t *slot_objects; /* The frame object for each slot, by instruction index. */

    const struct instruction *instruction;
    uint32_t block, next_value;
    node_id unwind_flag;  /* For the on_unwind after a call; null if it is never set. */
    block_id unwind_exit; /* 0 until it is needed. */
    bool has_tail_called; /* The block has ended before its terminator. */
    node_id result_buffer;
    node_id *parameter_buffers; /* For each parameter that is passed in memory. */

    /* stb_ds arrays. */
    node_id *parts, *edge_values;
    struct deferred_increment *increments;
    uint32_t *free_buffers[BUFFER_SIZE_CLASSES]; /* Frame objects for vectors, by size. */
    uint32_t *last_uses;                         /* In the arena; see vector_buffers.c. */
};

/* lower.c */
struct lowered_value get_value(struct lowering *state, struct operand operand, struct type type);
/* These two read an operand of the current instruction. */
struct lowered_value get_operand_value(struct lowering *state, uint32_t index);
node_id get_scalar_operand(struct lowering *state, uint32_t index);
void build_deferred_increments(struct lowering *state);

static inline struct lowered_value make_node_value(node_id node)
{
    return (struct lowered_value){.form = FORM_NODE, .index = node};
}

/* scalars.c */
enum ir_type get_scalar_type(enum scalar scalar);
/* In memory. */
unsigned get_scalar_size(enum scalar scalar);
/* IR_CONSTANT for an opcode that has no direct counterpart. */
enum ir_opcode get_ir_opcode(enum opcode opcode);
/* Clears the bits above the scalar's width. */
node_id zero_extend_scalar(struct ir_function *function, node_id value, enum scalar scalar);
/* An arithmetic instruction, comparison, conversion or select, on scalars or on one lane. */
node_id lower_scalar_operation(struct ir_function *function,
                               const struct instruction_descriptor *descriptor,
                               const node_id operands[3]);

/* memory.c */
node_id load_scalar(struct ir_function *function, enum scalar scalar, struct memory_access access);
struct lowered_value lower_memory_instruction(struct lowering *state);

/* atomics.c */
node_id lower_atomic_instruction(struct lowering *state);

/* calls.c */
void lower_parameters(struct lowering *state);
struct lowered_value lower_call(struct lowering *state);
node_id lower_import(struct lowering *state);
void lower_return(struct lowering *state);
block_id get_unwind_exit(struct lowering *state);
void finish_unwind_exit(struct lowering *state);

/* terminators.c */
void declare_phis(struct lowering *state, uint32_t block);
void begin_source_block(struct lowering *state);
void lower_terminator(struct lowering *state);

/* vector_values.c */
/* IR_VOID for a type that the target's vector registers do not hold. */
enum ir_type get_chunk_type(const struct builtin_target *target, struct type type);
enum value_form get_vector_form(const struct builtin_target *target, struct type type);
uint32_t get_vector_size(struct type type);
unsigned get_chunk_count(struct type type, enum ir_type chunk_type);
struct lowered_value make_parts_value(struct lowering *state, enum value_form form,
                                      enum ir_type chunk_type, const node_id *parts, size_t count);
node_id get_lane(struct lowering *state, struct lowered_value vector, struct type type,
                 uint32_t lane);
/* `vector` is in chunks or masks of `chunk_type`, or is a constant. */
node_id get_chunk(struct lowering *state, struct lowered_value vector, enum ir_type chunk_type,
                  uint32_t index);
struct lowered_value load_vector(struct lowering *state, struct type type,
                                 struct memory_access access);
void store_vector(struct lowering *state, struct lowered_value vector, struct type type,
                  struct memory_access access);
struct memory_access get_lane_access(struct ir_function *function, struct memory_access vector,
                                     enum scalar scalar, node_id lane);

/* Takes the lanes of a new vector in order. */
struct vector_builder {
    struct type type;
    uint32_t lane_count, buffer;
    node_id lanes[MAX_UNROLLED_LANES];
};

void begin_vector(struct lowering *state, struct vector_builder *builder, struct type type);
void append_lane(struct lowering *state, struct vector_builder *builder, node_id lane);
struct lowered_value finish_vector(struct lowering *state, struct vector_builder *builder);

/* vector_buffers.c */
void find_last_uses(struct lowering *state);
/* Returns a frame object. */
uint32_t allocate_buffer(struct lowering *state, struct type type);
void release_buffer(struct lowering *state, uint32_t buffer);
/* After the current instruction: releases those of its operands that nothing reads again. */
void release_operand_buffers(struct lowering *state);
struct memory_access get_buffer_access(struct ir_function *function, uint32_t buffer);

/* vectors.c */
struct lowered_value lower_vector_instruction(struct lowering *state);

/* simd.c: false if the target's vector instructions cannot do the current instruction. */
bool lower_with_simd(struct lowering *state, struct lowered_value *result);

/* shuffles.c */
/* Returns NULL_NODE if the target cannot do it. */
node_id build_shuffle(struct ir_function *function, node_id first, node_id second,
                      const uint8_t indices[VECTOR_SIZE]);
/* For shuffle, swap_bytes, truncate and the extensions. */
bool lower_with_shuffles(struct lowering *state, struct lowered_value *result);
