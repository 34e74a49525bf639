/* Flags and numbers that differ between targets. Where a target agrees with the portable
 * interface, a conversion compiles to nothing. */
#pragma once

#include "translate/runtime/kernel.h"

enum direction { TO_NATIVE, TO_PORTABLE };

/* Indexed by the direction that the value is converted from. */
typedef word constant_pair[2];
#define PAIR(name) {PORTABLE_##name, name},

/* Converts single-bit flags and keeps the other bits. A bit that means nothing on one side but
 * would on the other turns into one that means nothing on either. */
INLINE word convert_bits(word flags, const constant_pair *pairs, size_t count,
                         enum direction direction)
{
    constexpr word undefined_flag = 1u << 25; /* Bits 26 to 31 are MAP_HUGE_ sizes and SA_ flags. */
    word sources = 0, targets = 0, converted = 0;
#pragma clang loop unroll(full)
    for (size_t i = 0; i < count; i++) {
        if (pairs[i][0] == pairs[i][1])
            continue;
        sources |= pairs[i][direction];
        targets |= pairs[i][!direction];
        converted |= flags & pairs[i][direction] ? pairs[i][!direction] : 0;
    }
    word rest = flags & ~sources;
    return converted | (rest & ~targets) | (rest & targets ? undefined_flag : 0);
}
#define CONVERT_BITS(flags, pairs, direction) convert_bits(flags, pairs, COUNT_OF(pairs), direction)

/* Converts a member of a set whose numbers are a permutation. Other numbers stay as they are. */
INLINE word convert_constant(word number, const constant_pair *pairs, size_t count,
                             enum direction direction)
{
#pragma clang loop unroll(full)
    for (size_t i = 0; i < count; i++)
        if (pairs[i][0] != pairs[i][1] && number == pairs[i][direction])
            return pairs[i][!direction];
    return number;
}
#define CONVERT_CONSTANT(number, pairs, direction)                                                 \
    convert_constant(number, pairs, COUNT_OF(pairs), direction)

word to_native_open_flags(word flags);
word to_portable_open_flags(word flags);

word to_native_poll_events(word events);
word to_portable_poll_events(word events);

word convert_signal(word signal, enum direction direction);

/* The portable set has signals 1 to 64. It is only aligned to a word. */
enum { PORTABLE_SET_SIZE = 8, NATIVE_SET_SIZE = SIGNAL_COUNT / 8 };
struct signal_set {
    alignas(long) word bits[NATIVE_SET_SIZE / sizeof(word)];
};

/* Returns nullptr for a null address, and otherwise fills and returns native. */
struct signal_set *to_native_signal_set(struct signal_set *native, word portable);
void store_signal_set(word portable, const struct signal_set *native);
