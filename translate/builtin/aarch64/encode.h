/* Instruction words and their immediates.
 *
 * A machine instruction's operands fill the register fields in order. Its `variant` has a bit for
 * each field that takes no operand, and its `immediate` has all further bits of the word. */
#pragma once

#include "translate/builtin/aarch64/registers.h"
#include "translate/builtin/emit/code_buffer.h"
#include "translate/builtin/ir/machine_ir.h"

enum a64_opcode : uint16_t {
    A64_NONE,
    A64_BEFORE_FIRST = FIRST_TARGET_OPCODE - 1,
#define INSTRUCTION(name, ...) A64_##name,
#include "translate/builtin/aarch64/instructions.def"
#undef INSTRUCTION
    A64_OPCODE_END
};

/* To be added to the opcode of an arithmetic or logical instruction with a shifted register. */
enum a64_operand_form { FORM_IMMEDIATE = 1, FORM_EXTENDED = 2, FORM_INVERTED = 2 };

enum a64_type_set : uint16_t {
    UNSIZED = 1 << IR_VOID,
    I32_TYPE = 1 << IR_I32,
    I64_TYPE = 1 << IR_I64,
    F32_TYPE = 1 << IR_F32,
    F64_TYPE = 1 << IR_F64,
    GPR_TYPES = I32_TYPE | I64_TYPE,
    FPR_TYPES = F32_TYPE | F64_TYPE,
    BYTE_LANES = 1 << IR_I8X16,
    NARROW_LANES = BYTE_LANES | 1 << IR_I16X8 | 1 << IR_I32X4,
    INTEGER_LANES = NARROW_LANES | 1 << IR_I64X2,
    F32_LANES = 1 << IR_F32X4,
    FLOAT_LANES = F32_LANES | 1 << IR_F64X2,
    ALL_LANES = INTEGER_LANES | FLOAT_LANES,
};

/* The lowest bit inverts a condition. */
enum a64_condition : uint8_t {
    COND_EQ,
    COND_NE,
    COND_HS,
    COND_LO,
    COND_MI,
    COND_PL,
    COND_VS,
    COND_VC,
    COND_HI,
    COND_LS,
    COND_GE,
    COND_LT,
    COND_GT,
    COND_LE,
};

enum a64_field { FIELD_D, FIELD_N, FIELD_M, FIELD_A, FIELD_COUNT };

/* In `variant`, the field is either the zero register or, from IS_OMITTED on, left at 0. */
enum { IS_ZERO_REGISTER = 1, IS_OMITTED = 1 << FIELD_COUNT };

enum a64_shift : uint8_t { SHIFT_LSL, SHIFT_LSR, SHIFT_ASR, SHIFT_ROR };

enum a64_extension : uint8_t {
    EXTEND_UXTB,
    EXTEND_UXTH,
    EXTEND_UXTW,
    EXTEND_UXTX,
    EXTEND_SXTB,
    EXTEND_SXTH,
    EXTEND_SXTW,
};

/* The positions of fields, and single bits. */
enum {
    INSTRUCTION_SIZE = 4,
    CONDITION_SHIFT = 12,
    ACCESS_SIZE_SHIFT = 30,
    ORDERED_BIT = 1 << 15, /* Acquire for LDXR, and release for STXR and CAS. */
    CAS_ACQUIRE_BIT = 1 << 22,
    UPDATE_RELEASE_BIT = 1 << 22,
    UPDATE_ACQUIRE_BIT = 1 << 23,
};

enum pair_indexing : uint8_t { PAIR_POST_INDEX = 1, PAIR_OFFSET, PAIR_PRE_INDEX };

struct a64_encoding {
    const char *name;
    uint32_t bits;
    enum a64_type_set types;
};

struct a64_instruction {
    enum a64_opcode opcode;
    enum ir_type type;
    physical_register registers[FIELD_COUNT];
    uint32_t immediate;
};

const struct a64_encoding *get_a64_encoding(enum a64_opcode opcode);
uint32_t encode_a64(struct a64_instruction instruction);

/* These return false if the value has no encoding, and otherwise set `bits`. */
bool encode_a64_arithmetic_immediate(int64_t value, uint32_t *bits);
bool encode_a64_logical_immediate(enum ir_type type, int64_t value, uint32_t *bits);
bool encode_a64_float_immediate(enum ir_type type, int64_t value, uint32_t *bits);

static inline uint32_t encode_shifted_operand(enum a64_shift shift, unsigned count)
{
    return (uint32_t)shift << 22 | count << 10;
}

static inline uint32_t encode_extended_operand(enum a64_extension extension, unsigned count)
{
    return (uint32_t)extension << 13 | count << 10;
}

static inline uint32_t encode_lane(unsigned size, unsigned lane)
{
    return (2 * lane + 1) * size << 16;
}

enum a64_opcode get_a64_access_opcode(bool is_store, enum ir_type type, unsigned size);
unsigned get_a64_access_size_log2(enum a64_opcode opcode);
bool is_a64_access_offset(enum a64_opcode opcode, int64_t offset);
/* `offset` must satisfy is_a64_access_offset. */
uint32_t encode_a64_access(enum a64_opcode opcode, physical_register reg, physical_register base,
                           int32_t offset);
/* The index has 32 bits, and may be scaled by the size of the access. */
uint32_t encode_a64_indexed_access(enum a64_opcode opcode, physical_register reg,
                                   physical_register base, physical_register index, bool is_scaled);
/* `opcode` is that of one access of 4 bytes or more. */
uint32_t encode_a64_pair_access(enum a64_opcode opcode, const physical_register registers[2],
                                physical_register base, int32_t offset,
                                enum pair_indexing indexing);

/* A fragment for B, B_CONDITION, CBZ or TBZ. */
struct branch_fragment make_a64_branch(struct a64_instruction branch, bool is_inverted,
                                       code_label label);
unsigned get_a64_branch_size(const struct branch_fragment *branch, int32_t distance);
void encode_a64_branch(uint8_t *output, const struct branch_fragment *branch, int32_t distance);
