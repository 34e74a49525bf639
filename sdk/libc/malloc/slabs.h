/* Slabs: heap blocks that are divided into small blocks of one size class. Each belongs to an
 * arena, so that threads seldom share a lock or a cache line. */
#pragma once

#include "../has_threads.h"
#include "block.h"

#define ARENA_COUNT (HAS_THREADS ? MAX_ARENA_COUNT : 1)
constexpr unsigned MAX_ARENA_COUNT = 8;
constexpr size_t MAX_SMALL_SIZE = 16 << 10;
constexpr unsigned CLASS_COUNT = 38;

struct free_block {
    struct free_block *next;
};

/* Returns the units of BLOCK_ALIGNMENT that `size` bytes and a tag need, less one. */
static inline size_t get_extra_unit_count(size_t size)
{
    return (size + sizeof(struct tag) - 1) / BLOCK_ALIGNMENT;
}

static inline unsigned get_size_class(size_t size)
{
    size_t unit_count = get_extra_unit_count(size);
    return unit_count ? get_size_index(unit_count - 1) + 2 : 1;
}

/* Returns the distance between blocks. The extra unit lets a power of two fit beside its tag. */
static inline size_t get_stride(unsigned size_class)
{
    return (get_unit_count(size_class - 1) + 1) * BLOCK_ALIGNMENT;
}

/* Stores a list of at most `max_count` free blocks in `list`, and returns its length: 0 if there is
 * no memory. `max_count` is at least 1, and that many blocks take at most 32 KiB and their tags. */
hidden unsigned __take_slab_blocks(unsigned arena_index, unsigned size_class, unsigned max_count,
                                   struct free_block **list);
/* Moves the first `count` blocks of `list` to their slabs. Returns the number of runs of
 * consecutive blocks of one slab among them. */
hidden unsigned __return_slab_blocks(unsigned size_class, unsigned count, struct free_block **list);
