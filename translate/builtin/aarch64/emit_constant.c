/* Constants and addresses in registers. None of this changes the flags. */
#include <elf.h>
#include <string.h>

#include "translate/builtin/aarch64/emit.h"

static uint16_t get_halfword(uint64_t value, unsigned index)
{
    return (uint16_t)(value >> 16 * index);
}

static void emit_integer(struct emitter *emitter, physical_register destination, uint64_t value)
{
    enum ir_type type = value >> 32 ? IR_I64 : IR_I32;
    unsigned count = get_type_size(type) / 2, zero_count = 0, full_count = 0;
    for (unsigned i = 0; i < count; i++) {
        zero_count += get_halfword(value, i) == 0;
        full_count += get_halfword(value, i) == UINT16_MAX;
    }
    uint32_t bits;
    if (zero_count + 1 < count && full_count + 1 < count
        && encode_a64_logical_immediate(type, (int64_t)value, &bits)) {
        EMIT(emitter, A64_ORR_IMMEDIATE, type, {destination, ZR}, bits);
        return;
    }
    /* The first instruction sets every other halfword to `background`. */
    uint16_t background = full_count > zero_count ? UINT16_MAX : 0;
    enum a64_opcode opcode = background ? A64_MOVN : A64_MOVZ;
    for (unsigned i = count; i-- > 0;) {
        uint16_t halfword = get_halfword(value, i);
        if (halfword == background && (i || opcode == A64_MOVK))
            continue;
        halfword ^= opcode == A64_MOVK ? 0 : background;
        EMIT(emitter, opcode, type, {destination}, i << 21 | (uint32_t)halfword << 5);
        opcode = A64_MOVK;
    }
}

void emit_a64_addition(struct emitter *emitter, enum ir_type type, physical_register destination,
                       physical_register source, int32_t addend)
{
    enum a64_opcode opcode = addend < 0 ? A64_SUB : A64_ADD;
    uint32_t magnitude = addend < 0 ? -(uint32_t)addend : (uint32_t)addend, bits;
    uint32_t high = magnitude & ~0xFFFU;
    if (!encode_a64_arithmetic_immediate(high, &bits)) {
        emit_integer(emitter, X17, magnitude);
        EMIT(emitter, opcode + FORM_EXTENDED, type, {destination, source, X17},
             encode_extended_operand(EXTEND_UXTW, 0));
        return;
    }
    if (high)
        EMIT(emitter, opcode + FORM_IMMEDIATE, type, {destination, source}, bits);
    if ((!high || magnitude > high) && encode_a64_arithmetic_immediate(magnitude - high, &bits))
        EMIT(emitter, opcode + FORM_IMMEDIATE, type, {destination, high ? destination : source},
             bits);
}

void emit_a64_symbol(struct emitter *emitter, physical_register destination,
                     struct code_symbol symbol, int32_t addend)
{
    add_a64_relocation(emitter, R_AARCH64_ADR_PREL_PG_HI21, symbol, addend);
    EMIT(emitter, A64_ADRP, IR_VOID, {destination}, 0);
    add_a64_relocation(emitter, R_AARCH64_ADD_ABS_LO12_NC, symbol, addend);
    EMIT(emitter, A64_ADD_IMMEDIATE, IR_I32, {destination, destination}, 0);
}

static void emit_float_or_vector(struct emitter *emitter, physical_register destination,
                                 struct ir_node *node)
{
    unsigned size = get_type_size(node->type);
    uint32_t bits, byte = node->bytes[0];
    if (memcmp(node->bytes, node->bytes + 1, size - 1) == 0)
        EMIT(emitter, A64_V_MOVI, IR_VOID, {destination}, byte >> 5 << 16 | (byte & 31) << 5);
    else if (is_float_type(node->type)
             && encode_a64_float_immediate(node->type, node->constant, &bits))
        EMIT(emitter, A64_FMOV_IMMEDIATE, node->type, {destination}, bits);
    else
        emit_a64_symbol_access(emitter, get_a64_access_opcode(false, node->type, size), destination,
                               (struct code_symbol){.kind = SYMBOL_CONSTANTS},
                               (int32_t)add_pool_constant(emitter->buffer, node));
}

void emit_a64_constant(struct emitter *emitter, physical_register destination, node_id id)
{
    struct ir_node *node = get_node(emitter->ir, id);
    if (node->opcode == IR_SYMBOL) {
        emit_a64_symbol(emitter, destination, node->symbol, node->offset);
    } else if (node->opcode == IR_FRAME_ADDRESS) {
        struct frame_address address = get_frame_address(emitter, node->object, node->offset);
        emit_a64_addition(emitter, IR_I32, destination, address.base, address.offset);
    } else if (node->opcode == IR_STACK_PARAMETER) {
        emit_a64_frame_access(emitter, false, node->type, destination, node->object, node->offset);
    } else if (is_integer_type(node->type)) {
        emit_integer(emitter, destination,
                     (uint64_t)node->constant & get_low_mask(get_type_bits(node->type)));
    } else {
        emit_float_or_vector(emitter, destination, node);
    }
}
