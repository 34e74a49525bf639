/* What the shared passes need to know of a target and its CPU. */
#pragma once

#include "translate/builtin/ir/types.h"
#include "translate/target/machine.h"

struct branch_fragment;
struct code_buffer;
struct emitter;
struct machine_instruction;
struct selector;
struct builtin_target;

/* One register, or two for the halves of a 64-bit value; with none, it is on the stack. A
 * floating-point value in integer registers is passed as its bits. */
struct argument_location {
    unsigned register_count;
    physical_register registers[2];
    uint32_t stack_offset;
};

/* Starts zeroed for each signature. */
struct argument_state {
    unsigned integer_count, float_count;
    uint32_t used_float_mask; /* For a convention that back-fills registers. */
    uint32_t stack_size;
};

struct register_file {
    const char *const *names;
    unsigned count;
    /* Those that the allocator may use, in order of preference, ending with NO_REGISTER. */
    const physical_register *allocation_order;
    register_mask float_registers; /* They hold vectors too. The others hold integers. */
    register_mask callee_saved;
    register_mask scalar_only; /* Those of which a callee saves too little for a vector. */
    physical_register stack_pointer, frame_pointer;
    physical_register call_register; /* For an indirect callee; caller-saved, and no argument. */
    physical_register unwind_flag;
    /* What it costs to save and restore one more register, in sixteenths of a load. */
    unsigned callee_save_cost;
};

struct calling_convention {
    struct argument_location (*assign_argument)(const struct builtin_target *target,
                                                struct argument_state *state, enum ir_type type);
    struct argument_location (*assign_result)(const struct builtin_target *target,
                                              enum ir_type type, bool has_unwind_flag);
    uint32_t stack_alignment;
    uint32_t min_argument_size; /* The stack that every call reserves for its arguments. */
};

struct emitter_hooks {
    /* The bytes between the incoming arguments and the frame objects. The highest word holds the
     * return address, if that is saved. */
    uint32_t (*get_save_area_size)(const struct emitter *emitter);
    void (*emit_prologue)(struct emitter *emitter);
    /* For all but labels, copies, entries, jumps, branches and the two stack pointer opcodes. */
    void (*emit_instruction)(struct emitter *emitter,
                             const struct machine_instruction *instruction);
    /* Moves must preserve any condition flags that `emitter->instruction` reads. */
    void (*emit_copy)(struct emitter *emitter, enum ir_type type, physical_register destination,
                      physical_register source);
    void (*emit_reload)(struct emitter *emitter, enum ir_type type, physical_register destination,
                        uint32_t object);
    void (*emit_spill)(struct emitter *emitter, enum ir_type type, uint32_t object,
                       physical_register source);
    void (*emit_constant)(struct emitter *emitter, physical_register destination, node_id constant);
    void (*emit_jump)(struct emitter *emitter, block_id target);
    void (*emit_branch)(struct emitter *emitter, const struct machine_instruction *instruction,
                        bool is_inverted, block_id target);
    /* `distance` is from the fragment's start to its target. */
    unsigned (*get_branch_size)(const struct branch_fragment *branch, int32_t distance);
    void (*encode_branch)(uint8_t *output, const struct branch_fragment *branch, int32_t distance);
    /* Null unless a branch can have an absolute address. The fragment's offset is final. */
    void (*relocate_branch)(struct code_buffer *buffer, const struct branch_fragment *branch,
                            int32_t distance);
    void (*encode_padding)(uint8_t *output, unsigned size);
    const char *(*get_opcode_name)(uint16_t opcode);
};

struct builtin_target {
    const struct machine *machine;
    unsigned word_size; /* Of an integer register, in bytes. Pointers have 4. */
    bool has_soft_float;
    /* Sets of types, as bits. An i64 operation that is legal on a 32-bit target takes pairs. */
    uint16_t legal_types[IR_OPCODE_COUNT];
    uint16_t misaligned_types; /* Those that loads and stores take at any address. */
    /* For byte indices as in IR_SHUFFLE, where that is legal. */
    bool (*is_shuffle_legal)(const struct builtin_target *target,
                             const uint8_t indices[VECTOR_SIZE]);

    struct register_file registers;
    struct calling_convention convention;
    /* For every operation that select/select.c does not handle itself. */
    void (*select_node)(struct selector *selector, node_id id);
    const struct emitter_hooks *hooks;

    uint8_t instruction_alignment_log2, function_alignment_log2, loop_alignment_log2;
    uint32_t max_function_size;  /* In bytes, or 0 if jumps reach any distance. */
    uint32_t address_relocation; /* The type for a 32-bit address in data. */
};

static inline bool is_legal(const struct builtin_target *target, enum ir_opcode opcode,
                            enum ir_type type)
{
    return target->legal_types[opcode] >> type & 1;
}

static inline bool has_simd(const struct builtin_target *target)
{
    return is_legal(target, IR_LOAD, IR_I8X16);
}

static inline enum ir_type get_word_type(const struct builtin_target *target)
{
    return target->word_size == 8 ? IR_I64 : IR_I32;
}

/* Without an FPU, a floating-point value is an integer with its bits. */
static inline enum ir_type get_storage_type(const struct builtin_target *target, enum ir_type type)
{
    return target->has_soft_float && is_float_type(type) ? get_bits_type(type) : type;
}

static inline bool is_pair_type(const struct builtin_target *target, enum ir_type type)
{
    return type == IR_I64 && target->word_size == 4;
}

static inline bool is_float_register(const struct builtin_target *target, physical_register reg)
{
    return target->registers.float_registers >> reg & 1;
}

void describe_aarch64(struct builtin_target *target);
void describe_x86_64(struct builtin_target *target);
void describe_mips32(struct builtin_target *target);
void describe_armv7(struct builtin_target *target);
