/* MIPS32r2 opcodes and their encodings. */
#pragma once

#include "translate/builtin/emit/code_buffer.h"
#include "translate/builtin/ir/machine_ir.h"
#include "translate/builtin/mips32/registers.h"

/* A machine instruction's operands are in assembly order, without a tied use and without $zero:
 * bit n of `variant` says that register n is $zero. A branch has its opcode in `condition`. */
enum mips_opcode : uint16_t {
    MIPS_BEFORE_FIRST = (FIRST_TARGET_OPCODE - 1) | 1,
#define INSTRUCTION(name, ...) MIPS_##name,
#include "translate/builtin/mips32/instructions.def"
#undef INSTRUCTION
    /* Pseudo-instructions. */
    MIPS_SELECT, /* The result, the values if false and if true, and any register to test with the
                  * conditional move in `condition`. */
    MIPS_MAKE_DOUBLE,      /* The result, and its low and high word. */
    MIPS_LOAD_TABLE_ENTRY, /* The result, and the entry's offset in the block's jump table. */
    /* LL/SC loops on the fixed registers below, with the access size in `immediate`. */
    MIPS_ATOMIC_SWAP,
    MIPS_ATOMIC_ADD,
    MIPS_COMPARE_SWAP,
    MIPS_OPCODE_END,
};

enum atomic_register : physical_register {
    ATOMIC_RESULT = T0 + 2,
    ATOMIC_ADDRESS,
    ATOMIC_VALUE,
    ATOMIC_EXPECTED,
    ATOMIC_MASK,
    ATOMIC_SHIFT,
};

/* As the `variant` of an IR_SYMBOL node: only the part of the address that `lui` loads. */
enum { SYMBOL_HIGH_HALF = 1 };

enum { MIPS_NOP = 0, MAX_MIPS_REGISTERS = 4 };

struct mips_encoding {
    const char *mnemonic;
    char operands[4];
    uint32_t bits;
};

struct mips_instruction {
    enum mips_opcode opcode;
    physical_register registers[MAX_MIPS_REGISTERS];
    int32_t immediate;
};

static inline bool is_signed_16(int64_t value)
{
    return value == (int16_t)value;
}

static inline bool is_unsigned_16(int64_t value)
{
    return value == (uint16_t)value;
}

/* The immediate of `ext` and `ins`. */
static inline int32_t make_bit_field(unsigned position, unsigned size)
{
    return (int32_t)(position | size << 8);
}

/* For a conditional branch or move. */
static inline enum mips_opcode invert_mips_opcode(enum mips_opcode opcode, bool is_inverted)
{
    return opcode ^ is_inverted;
}

static inline enum mips_opcode get_float_opcode(enum mips_opcode single_opcode, enum ir_type type)
{
    return single_opcode + (type == IR_F64);
}

static inline enum mips_opcode get_access_opcode(bool is_store, enum ir_type type)
{
    if (type == IR_I32)
        return is_store ? MIPS_SW : MIPS_LW;
    return get_float_opcode(is_store ? MIPS_SWC1 : MIPS_LWC1, type);
}

const struct mips_encoding *get_mips_encoding(enum mips_opcode opcode);
uint32_t encode_mips(struct mips_instruction instruction);

/* A fragment is a branch without its delay slot, which is the next word of the buffer. */
struct branch_fragment make_mips_branch(struct mips_instruction branch, code_label label);
unsigned get_mips_branch_size(const struct branch_fragment *branch, int32_t distance);
void encode_mips_branch(uint8_t *output, const struct branch_fragment *branch, int32_t distance);
void relocate_mips_branch(struct code_buffer *buffer, const struct branch_fragment *branch,
                          int32_t distance);
