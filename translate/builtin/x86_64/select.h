/* What the x86-64 selector's files share. */
#pragma once

#include "translate/builtin/select/select.h"
#include "translate/builtin/x86_64/encode.h"

/* anchor + base + (index << shift) + offset. A frame address as the anchor is the base. */
struct address_match {
    node_id anchor, base, index;
    uint8_t shift;
    int64_t offset;
};

/* select_address.c */
struct address_match match_address(const struct selector *selector, node_id address,
                                   int32_t offset);
/* For an addition or a shift whose value is needed. */
struct address_match match_sum(const struct selector *selector, node_id sum);
void use_address(struct selector *selector, struct address_match match);
/* The address of a load or a store, whose location the instruction takes. */
void use_access(struct selector *selector, node_id access, int32_t extra_offset);
/* Whether the node is a load that can be the memory operand of an instruction of this size. */
bool is_memory_operand(const struct selector *selector, node_id id, unsigned size);
/* A register, its stack slot, or the load itself. The instruction reads `size` bytes. */
void use_rm(struct selector *selector, node_id id, unsigned size);
/* The same without a load, for an operand that the allocator may exchange. */
void use_register_or_slot(struct selector *selector, node_id id);
/* Whether it is a symbol or a constant of 32 bits. */
bool is_immediate(const struct selector *selector, node_id id);
void use_immediate(struct selector *selector, node_id id);

/* select_condition.c: each adds the instruction that sets the flags for a condition. */
enum x86_condition select_condition(struct selector *selector, node_id condition,
                                    bool is_for_branch);
void select_comparison_value(struct selector *selector, node_id id);
void select_conditional_move(struct selector *selector, node_id id);

/* select_integer.c */
void select_integer_operation(struct selector *selector, node_id id);

/* select_sse.c */
void declare_sse_operations(struct builtin_target *target);
void select_sse_operation(struct selector *selector, node_id id);
/* Adds `result = left OP right`, in either encoding. */
struct machine_instruction *add_sse_binary(struct selector *selector, enum x86_opcode opcode,
                                           enum ir_type type, node_id result, node_id left,
                                           node_id right);

/* select_lanes.c */
bool is_x86_shuffle_legal(const struct builtin_target *target, const uint8_t indices[VECTOR_SIZE]);
void select_lane_operation(struct selector *selector, node_id id);

/* select.c */
void select_x86_node(struct selector *selector, node_id id);

static inline struct machine_instruction *add_sized(struct selector *selector,
                                                    enum x86_opcode opcode, unsigned size)
{
    struct machine_instruction *instruction =
        add_instruction(selector, opcode, size == 8 ? IR_I64 : IR_I32);
    instruction->variant = (uint8_t)size;
    return instruction;
}

static inline bool has_feature(const struct selector *selector, enum cpu_feature feature)
{
    return has_cpu_feature(selector->function->target->machine, feature);
}
