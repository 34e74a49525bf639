/* The types of values. */
#pragma once

#include <stdint.h>

#include "abi/limits.h"

enum scalar : uint8_t {
    SCALAR_VOID,
    SCALAR_I1,
    SCALAR_I8,
    SCALAR_I16,
    SCALAR_I32,
    SCALAR_I64,
    SCALAR_F32,
    SCALAR_F64,
    SCALAR_PTR,
    SCALAR_COUNT,
};

struct type {
    enum scalar scalar;
    uint16_t lanes; /* 0 for a type that is not a vector. */
};

/* Sets of types: a member matches one HAS_ bit and one AS_ bit. */
enum type_set {
    HAS_VOID = 1 << SCALAR_VOID,
    HAS_I1 = 1 << SCALAR_I1,
    HAS_I32 = 1 << SCALAR_I32,
    HAS_I64 = 1 << SCALAR_I64,
    HAS_PTR = 1 << SCALAR_PTR,
    HAS_MULTIBYTE = 1 << SCALAR_I16 | HAS_I32 | HAS_I64,
    HAS_INTEGERS = 1 << SCALAR_I8 | HAS_MULTIBYTE,
    HAS_FLOATS = 1 << SCALAR_F32 | 1 << SCALAR_F64,
    AS_SCALAR = 1 << SCALAR_COUNT,
    AS_VECTOR = AS_SCALAR << 1,
    AS_EITHER = AS_SCALAR | AS_VECTOR,

    NO_TYPE = HAS_VOID | AS_SCALAR,
    BOOLEANS = HAS_I1 | AS_EITHER,
    INTEGERS = HAS_INTEGERS | AS_EITHER,
    BITS = INTEGERS | HAS_I1,
    MULTIBYTES = HAS_MULTIBYTE | AS_EITHER,
    FLOATS = HAS_FLOATS | AS_EITHER,
    NUMBERS = BITS | FLOATS,
    COMPARABLE = BITS | HAS_PTR,
    STORABLE = INTEGERS | FLOATS | HAS_PTR,
    VALUES = NUMBERS | HAS_PTR,
    RESULTS = VALUES | HAS_VOID,
    VECTORS = NUMBERS & ~AS_SCALAR,
    SCALAR_BITS = BITS & ~AS_VECTOR,
    SCALAR_INTEGERS = HAS_INTEGERS | AS_SCALAR,
    ATOMICS = SCALAR_INTEGERS | HAS_PTR,
    ONLY_I8 = 1 << SCALAR_I8 | AS_SCALAR,
    ONLY_I64 = HAS_I64 | AS_SCALAR,
    WORDS = ONLY_I64 | HAS_I32 | HAS_PTR,
};

static inline struct type make_scalar_type(enum scalar scalar)
{
    return (struct type){scalar, 0};
}

static inline bool is_same_type(struct type first, struct type second)
{
    return first.scalar == second.scalar && first.lanes == second.lanes;
}

static inline bool is_float(struct type type)
{
    return type.scalar == SCALAR_F32 || type.scalar == SCALAR_F64;
}

/* False for every set if `type` is invalid, as a vector of pointers is. */
static inline bool type_is_in(struct type type, enum type_set set)
{
    if (type.scalar >= SCALAR_COUNT || !(set & 1U << type.scalar))
        return false;
    if (!type.lanes)
        return set & AS_SCALAR;
    return set & AS_VECTOR && type.lanes <= MAX_LANES && type.scalar != SCALAR_VOID
        && type.scalar != SCALAR_PTR;
}

static inline unsigned get_scalar_bits(enum scalar scalar)
{
    static const uint8_t bit_counts[SCALAR_COUNT] = {
        [SCALAR_I1] = 1,   [SCALAR_I8] = 8,   [SCALAR_I16] = 16, [SCALAR_I32] = 32,
        [SCALAR_I64] = 64, [SCALAR_F32] = 32, [SCALAR_F64] = 64, [SCALAR_PTR] = 32,
    };
    return bit_counts[scalar];
}

/* Constants are stored sign-extended from the width of their scalar, which must not be void. */
static inline int64_t sign_extend(uint64_t bits, enum scalar scalar)
{
    uint64_t sign = UINT64_C(1) << ((get_scalar_bits(scalar) - 1) & 63);
    return (int64_t)(((bits & (sign | (sign - 1))) ^ sign) - sign);
}

const char *get_scalar_name(enum scalar scalar);
