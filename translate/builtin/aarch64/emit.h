/* What the emitters share. */
#pragma once

#include "translate/builtin/aarch64/encode.h"
#include "translate/builtin/emit/emit.h"

#define EMIT(emitter, ...)                                                                         \
    append_word((emitter)->buffer, encode_a64((struct a64_instruction){__VA_ARGS__}))

/* emit.c */
extern const struct emitter_hooks a64_hooks;
/* For the next instruction. */
void add_a64_relocation(struct emitter *emitter, uint32_t type, struct code_symbol symbol,
                        int32_t addend);

/* emit_constant.c */
/* Either register may be SP, but `source` not X17, which it may overwrite. */
void emit_a64_addition(struct emitter *emitter, enum ir_type type, physical_register destination,
                       physical_register source, int32_t addend);
void emit_a64_symbol(struct emitter *emitter, physical_register destination,
                     struct code_symbol symbol, int32_t addend);
void emit_a64_constant(struct emitter *emitter, physical_register destination, node_id id);

/* emit_access.c */
void emit_a64_frame_access(struct emitter *emitter, bool is_store, enum ir_type type,
                           physical_register reg, uint32_t object, int32_t offset);
/* The address must be a multiple of the size of the access. */
void emit_a64_symbol_access(struct emitter *emitter, enum a64_opcode opcode, physical_register reg,
                            struct code_symbol symbol, int32_t addend);
/* `fields` has the data register, the base and the index. */
void emit_a64_access(struct emitter *emitter, const struct machine_instruction *instruction,
                     const physical_register fields[FIELD_COUNT]);
/* `fields` has the result, the address, the new value or addend, and the expected value. */
void emit_a64_exclusive_loop(struct emitter *emitter, const struct machine_instruction *instruction,
                             const physical_register fields[FIELD_COUNT]);

/* frame.c */
uint32_t get_a64_save_area_size(const struct emitter *emitter);
void emit_a64_prologue(struct emitter *emitter);
void emit_a64_transfer(struct emitter *emitter, const struct machine_instruction *instruction);
