/* Loads, stores and exclusive loops. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "translate/builtin/aarch64/emit.h"

/* An access that the next one may extend to a pair. It is kept in `emitter->previous`. */
struct pair_candidate {
    uint32_t opcode : 8, reg : 6, base : 5;
    int32_t offset : 13;
};

static bool can_pair(enum a64_opcode opcode, int32_t offset)
{
    unsigned size_log2 = get_a64_access_size_log2(opcode);
    return opcode <= A64_STR_Q && size_log2 >= 2 && offset % (1 << size_log2) == 0
        && offset >> size_log2 >= -64 && offset >> size_log2 < 64;
}

/* Replaces the previous instruction by a pair if it accesses the adjacent bytes. */
static bool merge_into_pair(struct emitter *emitter, enum a64_opcode opcode, physical_register reg,
                            physical_register base, int32_t offset)
{
    struct pair_candidate first;
    memcpy(&first, &emitter->previous.data, sizeof first);
    uint32_t end = get_raw_offset(emitter->buffer);
    if (emitter->previous.raw_offset != end || first.opcode != opcode || first.base != base
        || abs(first.offset - offset) != 1 << get_a64_access_size_log2(opcode)
        || (opcode <= A64_LDR_Q && (first.reg == reg || first.reg == base)))
        return false;
    bool is_lower = offset < first.offset;
    physical_register registers[2];
    registers[is_lower] = first.reg;
    registers[!is_lower] = reg;
    uint32_t word = encode_a64_pair_access(opcode, registers, base,
                                           is_lower ? offset : first.offset, PAIR_OFFSET);
    memcpy(emitter->buffer->bytes + end - sizeof word, &word, sizeof word);
    emitter->previous.raw_offset = UINT32_MAX;
    return true;
}

/* With `is_dirty`, the base may have bits set in its upper half. */
static void emit_offset_access(struct emitter *emitter, enum a64_opcode opcode,
                               physical_register reg, struct frame_address address, bool is_dirty,
                               bool is_volatile)
{
    physical_register base = address.base;
    int32_t offset = address.offset;
    if (is_dirty || !is_a64_access_offset(opcode, offset)) {
        int32_t low = is_a64_access_offset(opcode, offset) ? offset : offset & 0xFFF;
        offset = is_a64_access_offset(opcode, low) ? low : 0;
        emit_a64_addition(emitter, IR_I32, X17, base, address.offset - offset);
        base = X17;
    }
    bool is_candidate = !is_volatile && can_pair(opcode, offset);
    if (is_candidate && merge_into_pair(emitter, opcode, reg, base, offset))
        return;
    append_word(emitter->buffer, encode_a64_access(opcode, reg, base, offset));
    if (!is_candidate)
        return;
    struct pair_candidate candidate = {opcode, reg, base, offset};
    static_assert(sizeof candidate == sizeof emitter->previous.data && A64_STR_Q <= UINT8_MAX);
    memcpy(&emitter->previous.data, &candidate, sizeof candidate);
    emitter->previous.raw_offset = get_raw_offset(emitter->buffer);
}

void emit_a64_frame_access(struct emitter *emitter, bool is_store, enum ir_type type,
                           physical_register reg, uint32_t object, int32_t offset)
{
    emit_offset_access(emitter, get_a64_access_opcode(is_store, type, get_type_size(type)), reg,
                       get_frame_address(emitter, object, offset), false, false);
}

void emit_a64_symbol_access(struct emitter *emitter, enum a64_opcode opcode, physical_register reg,
                            struct code_symbol symbol, int32_t addend)
{
    static const uint16_t relocation_types[] = {
        R_AARCH64_LDST8_ABS_LO12_NC, R_AARCH64_LDST16_ABS_LO12_NC, R_AARCH64_LDST32_ABS_LO12_NC,
        R_AARCH64_LDST64_ABS_LO12_NC, R_AARCH64_LDST128_ABS_LO12_NC};
    add_a64_relocation(emitter, R_AARCH64_ADR_PREL_PG_HI21, symbol, addend);
    EMIT(emitter, A64_ADRP, IR_VOID, {X16}, 0);
    add_a64_relocation(emitter, relocation_types[get_a64_access_size_log2(opcode)], symbol, addend);
    append_word(emitter->buffer, encode_a64_access(opcode, reg, X16, 0));
}

void emit_a64_access(struct emitter *emitter, const struct machine_instruction *instruction,
                     const physical_register fields[FIELD_COUNT])
{
    const struct machine_address *address = &instruction->address;
    const struct ir_node *anchor = get_node(emitter->ir, address->anchor);
    enum a64_opcode opcode = instruction->opcode;
    physical_register reg = fields[FIELD_D] | (physical_register)instruction->immediate;
    struct frame_address sum = {fields[FIELD_N], address->offset};
    if (address->anchor && anchor->opcode == IR_SYMBOL) {
        emit_a64_symbol_access(emitter, opcode, reg, anchor->symbol,
                               anchor->offset + address->offset);
        return;
    }
    if (address->has_base && address->has_index) {
        append_word(
            emitter->buffer,
            encode_a64_indexed_access(opcode, reg, sum.base, fields[FIELD_M], address->shift));
        return;
    }
    if (address->anchor)
        sum = get_frame_address(emitter, anchor->object, anchor->offset + address->offset);
    if (address->has_index) {
        EMIT(emitter, A64_ADD_EXTENDED, IR_I32, {X16, sum.base, fields[FIELD_N]},
             encode_extended_operand(EXTEND_UXTW, address->shift));
        sum.base = X16;
    }
    emit_offset_access(emitter, opcode, reg, sum, address->must_wrap,
                       instruction->condition & ACCESS_VOLATILE);
}

void emit_a64_exclusive_loop(struct emitter *emitter, const struct machine_instruction *instruction,
                             const physical_register fields[FIELD_COUNT])
{
    struct code_buffer *buffer = emitter->buffer;
    physical_register result = fields[FIELD_D], address = fields[FIELD_N], stored = fields[FIELD_M];
    uint32_t bits = (uint32_t)instruction->immediate,
             size = bits >> ACCESS_SIZE_SHIFT << ACCESS_SIZE_SHIFT;
    code_label retry = create_label(buffer), end = create_label(buffer);
    bind_label(buffer, retry);
    EMIT(emitter, A64_LDXR, IR_VOID, {result, address},
         size | (bits & UPDATE_ACQUIRE_BIT ? ORDERED_BIT : 0));
    if (instruction->opcode == A64_EXCLUSIVE_ADD) {
        EMIT(emitter, A64_ADD, instruction->type, {X16, result, stored}, 0);
        stored = X16;
    } else if (instruction->opcode == A64_EXCLUSIVE_CAS) {
        EMIT(emitter, A64_SUBS, instruction->type, {ZR, result, fields[FIELD_A]}, 0);
        append_branch(
            buffer,
            make_a64_branch((struct a64_instruction){A64_B_CONDITION, .immediate = COND_NE}, false,
                            end));
    }
    EMIT(emitter, A64_STXR, IR_VOID, {stored, address, X17},
         size | (bits & UPDATE_RELEASE_BIT ? ORDERED_BIT : 0));
    append_branch(
        buffer, make_a64_branch((struct a64_instruction){A64_CBZ, IR_I32, {X17}, 0}, true, retry));
    bind_label(buffer, end);
}
