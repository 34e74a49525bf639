/* The sizes and bit patterns of types. */
#pragma once

#include <string.h>

#include "abi/type.h"

static inline uint64_t get_scalar_mask(enum scalar scalar)
{
    return UINT64_MAX >> ((64 - get_scalar_bits(scalar)) & 63);
}

static inline uint64_t get_sign_bit(enum scalar scalar)
{
    return UINT64_C(1) << ((get_scalar_bits(scalar) - 1) & 63);
}

/* 1 for a scalar, and 0 for void. */
static inline uint32_t count_lanes(struct type type)
{
    return type.lanes ? type.lanes : type.scalar != SCALAR_VOID;
}

static inline uint32_t count_type_bits(struct type type)
{
    return count_lanes(type) * get_scalar_bits(type.scalar);
}

/* Rounds `number` to f32 or f64. */
static inline uint64_t encode_float(double number, enum scalar scalar)
{
    union {
        double f64;
        float f32;
        uint64_t bits64;
        uint32_t bits32;
    } pun = {.f64 = number};
    if (scalar == SCALAR_F64)
        return pun.bits64;
    pun.f32 = (float)number;
    return pun.bits32;
}

static inline double decode_float(uint64_t bits, enum scalar scalar)
{
    double f64;
    float f32;
    memcpy(&f64, &bits, sizeof f64);
    memcpy(&f32, &(uint32_t){(uint32_t)bits}, sizeof f32);
    return scalar == SCALAR_F64 ? f64 : f32;
}
