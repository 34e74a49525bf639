/* The tag that precedes every block, and the size scale that slabs and the heap share. */
#pragma once

#include <stdint.h>

#include "allocator.h"

/* Bytes that occur neither in UTF-8 nor at the start of an aligned pointer. */
enum block_state : uint8_t {
    BLOCK_ALLOCATED = 0xc1,
    BLOCK_FREE = 0xf5,
    BLOCK_SLAB = 0xf7, /* A heap block that contains a slab; free rejects it. */
};

/* The size class of blocks that come from the heap and not from a slab. */
constexpr unsigned HEAP_CLASS = 0;

struct tag {
    enum block_state state;
    uint8_t size_class;
    uint16_t slab_offset; /* The block's distance from the start of its slab. */
};

static inline struct tag *get_tag(void *block)
{
    return (struct tag *)block - 1;
}

/* Prints a message and terminates the process. */
[[noreturn, gnu::cold]] hidden void __fail_on_invalid_block(void);

static inline void check_state(void *block, enum block_state expected_state)
{
    if (get_tag(block)->state != expected_state)
        __fail_on_invalid_block();
}

/* Maps a size, in units of BLOCK_ALIGNMENT, to a scale that is exact below 8 and has four steps per
 * power of two above. It rounds down. */
static inline unsigned get_size_index(size_t unit_count)
{
    unsigned shift = 29 - __builtin_clz(unit_count | 4);
    return 4 * shift + (unit_count >> shift);
}

/* Returns the smallest unit count that has `size_index`. */
static inline size_t get_unit_count(unsigned size_index)
{
    return size_index < 4 ? size_index : (4 + size_index % 4) << (size_index / 4 - 1);
}
