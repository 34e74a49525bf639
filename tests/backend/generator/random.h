/* The generators' one stream of pseudorandom numbers. */
#pragma once

#include <stddef.h>

#include "abi/type.h"

void seed_random(uint64_t seed);
uint64_t draw_bits(void);
uint32_t draw_below(size_t limit);
/* Both bounds are included. */
uint32_t draw_between(uint32_t minimum, uint32_t maximum);
bool draw_chance(unsigned percent);
/* The bits of a constant, most often at or near a boundary of the type or of an encoding. */
uint64_t draw_constant_bits(enum scalar scalar);

#define DRAW_FROM(type, ...)                                                                       \
    ((const type[]){__VA_ARGS__}[draw_below(sizeof((const type[]){__VA_ARGS__}) / sizeof(type))])
