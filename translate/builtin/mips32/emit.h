/* What the files of the MIPS emitter share. */
#pragma once

#include "translate/builtin/emit/emit.h"
#include "translate/builtin/mips32/encode.h"

extern const struct emitter_hooks mips_hooks;

/* delay_slots.c */

/* Appends an instruction that may later move into a delay slot. */
void emit_mips(struct emitter *emitter, struct mips_instruction instruction);
/* Likewise, with a relocation of type `relocation.type` at the instruction. */
void emit_relocated(struct emitter *emitter, struct mips_instruction instruction,
                    struct code_relocation relocation);
/* No instruction before this point will move past it. */
void end_scheduling_region(struct emitter *emitter);
/* These fill the delay slot with an earlier instruction or a nop. `callee` may be null. */
void emit_mips_branch(struct emitter *emitter, struct mips_instruction branch, code_label label);
void emit_mips_jump(struct emitter *emitter, struct mips_instruction jump, node_id callee);

static inline void emit_registers(struct emitter *emitter, enum mips_opcode opcode,
                                  physical_register first, physical_register second,
                                  physical_register third)
{
    emit_mips(emitter, (struct mips_instruction){opcode, {first, second, third}, 0});
}

static inline void emit_immediate(struct emitter *emitter, enum mips_opcode opcode,
                                  physical_register first, physical_register second,
                                  int32_t immediate)
{
    emit_mips(emitter, (struct mips_instruction){opcode, {first, second}, immediate});
}

/* emit.c */
void emit_mips_integer(struct emitter *emitter, physical_register destination, int32_t value);
/* May overwrite $at. */
void emit_mips_addition(struct emitter *emitter, physical_register destination,
                        physical_register source, int32_t addend);

/* frame.c */
uint32_t get_mips_save_area_size(const struct emitter *emitter);
void emit_mips_prologue(struct emitter *emitter);
void emit_mips_transfer(struct emitter *emitter, const struct machine_instruction *instruction);
