/* What the parts of the emitter share. */
#pragma once

#include "translate/builtin/armv7/encode.h"

/* An instruction from its opcode, its `bits` and its registers. */
#define MAKE_ARM(name, extra_bits, ...)                                                            \
    ((struct arm_instruction){.opcode = (name), .registers = {__VA_ARGS__}, .bits = (extra_bits)})

extern const struct emitter_hooks arm_hooks;

/* emit.c */
void emit_arm_if(struct emitter *emitter, enum arm_condition condition,
                 struct arm_instruction instruction);
void emit_arm(struct emitter *emitter, struct arm_instruction instruction);
void emit_arm_branch(struct emitter *emitter, enum arm_condition condition, code_label label);
/* It changes no other register, and no flag. */
void emit_arm_addition(struct emitter *emitter, physical_register destination,
                       physical_register source, int32_t addend);

/* frame.c */
uint32_t get_arm_save_area_size(const struct emitter *emitter);
void emit_arm_prologue(struct emitter *emitter);
/* A call, a tail call or a return. */
void emit_arm_transfer(struct emitter *emitter, const struct machine_instruction *instruction);

/* atomics.c */
void emit_arm_atomic_update(struct emitter *emitter, const struct machine_instruction *instruction);
