/* Freezing one function, for the files that each handle a family of instructions. */
#pragma once

#include "finalize/freeze/freezer.h"

struct body_freezer {
    struct freezer *freezer;
    uint32_t number;
    LLVMValueRef source; /* The instruction being frozen. */
    struct body body;
    uint32_t value_count, marked_slot_count;
    struct frozen_value *values;
    LLVMValueRef *origins;
    /* Operands of phis whose values come later. */
    struct numbered_value *later_values;
};

/* The arrays move as functions are added, so these are not kept. */
static inline struct function *frozen_function(const struct body_freezer *state)
{
    return &state->freezer->module.functions[state->number];
}

static inline struct block_order *order_of(const struct body_freezer *state)
{
    return &state->freezer->functions[state->number].order;
}

/* body.c */
struct type type_of(const struct body_freezer *state, LLVMValueRef value);
struct operand operand_for(struct body_freezer *state, LLVMValueRef value);
/* Each appends an instruction. Its result, if any, is now what the source instruction means. */
struct operand emit(struct body_freezer *state, struct instruction_descriptor descriptor,
                    uint32_t immediate, const struct operand *operands, size_t count);
struct operand emit_with(struct body_freezer *state, struct instruction_descriptor descriptor,
                         uint32_t immediate, const LLVMValueRef *operands, size_t count);
/* With `count` of the source's own operands. */
struct operand emit_direct(struct body_freezer *state, struct instruction_descriptor descriptor,
                           uint32_t immediate, size_t count);
/* Those of the source's flags that the opcode can have. */
enum instruction_flag source_flags(const struct body_freezer *state, enum opcode opcode);
enum instruction_flag source_math_flags(const struct body_freezer *state);

/* Each returns false if the source instruction is not of its family. */
bool freeze_memory_instruction(struct body_freezer *state);
bool freeze_control_instruction(struct body_freezer *state);
void freeze_call(struct body_freezer *state);

/* memory.c */
bool is_slot_worth_marking(const struct body_freezer *state, LLVMValueRef pointer);
