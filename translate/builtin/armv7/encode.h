/* The A32 encoding: "ARM Architecture Reference Manual, ARMv7-A and ARMv7-R edition", A5 and A8. */
#pragma once

#include "translate/builtin/armv7/registers.h"
#include "translate/builtin/emit/emit.h"

enum arm_opcode : uint16_t {
    ARM_NO_OPCODE = FIRST_TARGET_OPCODE,
#define INSTRUCTION(name, ...) ARM_##name,
#include "translate/builtin/armv7/instructions.def"
#undef INSTRUCTION
    ARM_OPCODE_END
};

/* Bit 0 inverts a condition. */
/* clang-format off */
enum arm_condition : uint8_t {
    ARM_EQ, ARM_NE, ARM_HS, ARM_LO, ARM_MI, ARM_PL, ARM_VS, ARM_VC,
    ARM_HI, ARM_LS, ARM_GE, ARM_LT, ARM_GT, ARM_LE, ARM_ALWAYS,
};
/* clang-format on */

enum arm_format : uint8_t {
    FORMAT_PLAIN,
    FORMAT_DATA,
    FORMAT_COMPARISON,
    FORMAT_VFP,
    FORMAT_WORD_ACCESS, /* An offset of 12 bits, or a shifted index. */
    FORMAT_HALF_ACCESS, /* An offset of 8 bits, or an index. */
    FORMAT_VFP_ACCESS,  /* An offset of 8 bits, in words. */
    FORMAT_PSEUDO,
};

enum arm_field : uint8_t { RM = 0, RS = 8, RD = 12, RN = 16 };

enum { MAX_ARM_FIELDS = 4, SHIFT_TYPE_POSITION = 5, SHIFT_COUNT_POSITION = 7 };

enum : uint32_t {
    ARM_SHIFT_BY_REGISTER = 1 << 4,
    ARM_SETS_FLAGS = 1 << 20,
    ARM_IMMEDIATE = 1 << 25,
    /* These select the high half of a double register as a single register. */
    ARM_ODD_SOURCE = 1 << 5,
    ARM_ODD_DESTINATION = 1 << 22,
};

/* How far ahead of an instruction the pc reads. */
enum { ARM_PC_BIAS = 8 };

/* The variant of a comparison with 0 of which only the N and Z flags are read. */
enum { ARM_ZERO_TEST = 1 };

struct arm_encoding {
    const char *name;
    uint32_t bits;
    enum arm_format format;
    enum arm_field fields[MAX_ARM_FIELDS];
};

struct arm_instruction {
    enum arm_opcode opcode;
    physical_register registers[MAX_ARM_FIELDS]; /* Unused ones are 0. */
    uint32_t bits;                               /* Immediates, shifts and options. */
    enum ir_type type;
};

const struct arm_encoding *get_arm_encoding(enum arm_opcode opcode);
uint32_t encode_arm(struct arm_instruction instruction, enum arm_condition condition);
/* Returns the bits for a data-processing operand, or 0 if `value` is not a rotated byte. */
uint32_t encode_arm_immediate(uint32_t value);
/* For movw and movt. */
uint32_t encode_arm_halfword(uint32_t value);
/* For vmov. Returns false if the constant with these `value` bits has no 8-bit form. */
bool encode_vfp_immediate(enum ir_type type, uint64_t value, uint32_t *bits);
/* The bits of an offset's magnitude that a load or store can hold. */
uint32_t get_arm_offset_mask(enum arm_opcode opcode);
uint32_t encode_arm_offset(enum arm_opcode opcode, int32_t offset);
uint32_t encode_arm_index(enum arm_opcode opcode, unsigned shift);

unsigned get_arm_branch_size(const struct branch_fragment *branch, int32_t distance);
void encode_arm_branch(uint8_t *output, const struct branch_fragment *branch, int32_t distance);
void encode_arm_padding(uint8_t *output, unsigned size);
