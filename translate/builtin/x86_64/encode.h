/* The machine opcodes, and their bytes. In a machine instruction, `variant` is the size of the
 * integer operands in bytes. */
#pragma once

#include "translate/builtin/emit/emit.h"
#include "translate/builtin/x86_64/registers.h"

enum x86_opcode : uint16_t {
    /* These depend on where their operands are. */
    X86_ADD_OR_LEA = FIRST_TARGET_OPCODE, /* With two operands, it adds the immediate. */
    X86_SELECT,                           /* The last operand if the condition holds. */
    X86_FLOAT_SELECT,
    X86_LOAD_TABLE_ENTRY,
#define ENCODING(name, ...) X86_##name,
#include "translate/builtin/x86_64/instructions.def"
#undef ENCODING
    X86_OPCODE_END,
};

/* The distances between the forms of an arithmetic or shift instruction. */
enum { TO_MEMORY_FORM = 1, TO_IMMEDIATE_FORM = 2, TO_IMMEDIATE_SHIFT = 1 };

/* As in the hardware, bit 0 inverts a condition. */
enum x86_condition : uint8_t {
    CC_BELOW = 2,
    CC_ABOVE_OR_EQUAL,
    CC_EQUAL,
    CC_NOT_EQUAL,
    CC_BELOW_OR_EQUAL,
    CC_ABOVE,
    CC_PARITY = 10,
    CC_NO_PARITY,
    CC_LESS,
    CC_GREATER_OR_EQUAL,
    CC_LESS_OR_EQUAL,
    CC_GREATER,
    /* Only for a branch, which takes two jumps. */
    CC_ORDERED_EQUAL,
    CC_UNORDERED_OR_NOT_EQUAL,
    CC_ALWAYS,
};

enum x86_property : uint32_t {
    HAS_BYTE_FORM = 1 << 0,
    BYTE_RM = 1 << 1,
    IMMEDIATE = 1 << 2, /* Of the operand size, but at most 4 bytes. */
    HAS_SHORT_IMMEDIATE = 1 << 3,
    IMMEDIATE_8 = 1 << 4,
    CONDITIONAL = 1 << 5,
    SETS_ZERO_FLAG = 1 << 6, /* By its result. */
    COUNT_IN_CL = 1 << 7,    /* That is its last operand, and its first is r/m. */
    SSE = 1 << 8,            /* It has a VEX form, which a CPU with AVX gets. */
    VEX_ONLY = 1 << 9,
    /* The operand in VEX.vvvv. */
    VEX_FIRST = 1 << 10,
    VEX_SECOND = 1 << 11,
    VEX_THIRD = 1 << 12,
    MERGES = 1 << 13, /* It keeps the upper lanes of another register, and so depends on that. */
    SSE_BINARY = SSE | VEX_SECOND,
    SSE_SHIFT = SSE | VEX_FIRST | IMMEDIATE_8,
};

enum x86_field : uint8_t { REG = 8, SECOND_REG, IN_OPCODE };
enum { BY_TYPE = 1 };

struct x86_encoding {
    const char *name;
    uint8_t prefix;
    uint32_t opcode;
    uint8_t field; /* A digit, or an enum x86_field. */
    enum x86_property properties;
};

const struct x86_encoding *get_x86_encoding(enum x86_opcode opcode);

struct x86_value {
    int32_t value;
    bool has_symbol;
    struct code_symbol symbol;
};

/* A register in `base`, or an address. */
struct x86_rm {
    bool is_memory;
    bool must_wrap;
    physical_register base, index; /* For an address, either may be NO_REGISTER. */
    uint8_t shift;
    struct x86_value displacement;
};

struct x86_instruction {
    enum x86_opcode opcode;
    uint8_t size;
    enum ir_type type;
    enum x86_condition condition;
    physical_register reg, vex_operand; /* The latter is 0 if there is none. */
    struct x86_rm rm;
    struct x86_value immediate;
};

static inline struct x86_rm make_x86_register(physical_register reg)
{
    return (struct x86_rm){.base = reg};
}

static inline struct x86_rm make_x86_address(physical_register base, int32_t offset)
{
    return (struct x86_rm){
        .is_memory = true, .base = base, .index = NO_REGISTER, .displacement.value = offset};
}

static inline bool uses_vex(const struct builtin_target *target)
{
    return has_cpu_feature(target->machine, CPU_X86_AVX);
}

/* encode.c */
void encode_x86(struct code_buffer *buffer, const struct x86_instruction *instruction);
unsigned get_x86_branch_size(const struct branch_fragment *branch, int32_t distance);
void encode_x86_branch(uint8_t *output, const struct branch_fragment *branch, int32_t distance);
void encode_x86_padding(uint8_t *output, unsigned size);

/* frame.c */
uint32_t get_x86_save_area_size(const struct emitter *emitter);
void emit_x86_prologue(struct emitter *emitter);
/* For a call, a tail call or a return. */
void emit_x86_transfer(struct emitter *emitter, const struct machine_instruction *instruction);

/* emit.c */
extern const struct emitter_hooks x86_hooks;
