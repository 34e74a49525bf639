/* The types, operations and registers that both IRs and the targets share. */
#pragma once

#include <stdint.h>

/* A pointer is an i32, and so is a narrower integer. */
enum ir_type : uint8_t {
    IR_VOID,
    IR_I32,
    IR_I64,
    IR_F32,
    IR_F64,
    IR_I8X16,
    IR_I16X8,
    IR_I32X4,
    IR_I64X2,
    IR_F32X4,
    IR_F64X2,
    IR_TYPE_COUNT,
};

enum ir_opcode : uint8_t {
#define OPCODE(name, ...) IR_##name,
#include "translate/builtin/ir/opcodes.def"
#undef OPCODE
    IR_OPCODE_COUNT
};

enum { VECTOR_SIZE = 16, STACK_GUARD_SIZE = 4096 };

/* In a shuffle: an index that selects any byte. */
constexpr uint8_t ANY_BYTE = 0xFF;

typedef uint32_t node_id;
typedef uint32_t block_id;
typedef uint8_t physical_register;
typedef uint64_t register_mask;

constexpr node_id NULL_NODE = 0;
constexpr block_id NO_BLOCK = UINT32_MAX;
constexpr physical_register NO_REGISTER = UINT8_MAX;
enum { MAX_REGISTERS = 64 };

static inline register_mask get_register_bit(physical_register reg)
{
    return UINT64_C(1) << reg;
}

static inline physical_register get_lowest_register(register_mask mask)
{
    return (physical_register)__builtin_ctzll(mask);
}

#define FOR_EACH_REGISTER(reg, mask)                                                               \
    for (register_mask reg##_rest = (mask), reg;                                                   \
         reg##_rest && ((reg) = get_lowest_register(reg##_rest), true);                            \
         reg##_rest &= reg##_rest - 1)

static inline bool is_integer_type(enum ir_type type)
{
    return type == IR_I32 || type == IR_I64;
}

static inline bool is_float_type(enum ir_type type)
{
    return type == IR_F32 || type == IR_F64;
}

static inline bool is_vector_type(enum ir_type type)
{
    return type >= IR_I8X16;
}

static inline unsigned get_type_size(enum ir_type type)
{
    return is_vector_type(type) ? VECTOR_SIZE : type == IR_I64 || type == IR_F64 ? 8 : 4;
}

static inline unsigned get_type_bits(enum ir_type type)
{
    return 8 * get_type_size(type);
}

/* The integer type with the size of a scalar type. */
static inline enum ir_type get_bits_type(enum ir_type type)
{
    return get_type_size(type) == 8 ? IR_I64 : IR_I32;
}

static inline unsigned get_lane_size(enum ir_type type)
{
    static const uint8_t sizes[IR_TYPE_COUNT] = {0, 4, 8, 4, 8, 1, 2, 4, 8, 4, 8};
    return sizes[type];
}

static inline enum ir_type get_lane_type(enum ir_type type)
{
    if (type >= IR_F32X4)
        return type == IR_F32X4 ? IR_F32 : IR_F64;
    return type == IR_I64X2 ? IR_I64 : IR_I32;
}

static inline uint64_t get_low_mask(unsigned bit_count)
{
    return bit_count >= 64 ? UINT64_MAX : (UINT64_C(1) << bit_count) - 1;
}

static inline unsigned get_bit_width(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static inline bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & -alignment;
}
