/* Sparse sets of positions in a function's code, such as those at which a value is live. */
#pragma once

#include "translate/builtin/ir/arena.h"

enum { CHUNK_BITS = 64 };

/* Bit N of `mask` stands for position CHUNK_BITS * word + N. No mask is 0. */
struct position_chunk {
    uint64_t mask;
    uint32_t word;
};

struct position_set {
    struct position_chunk *chunks; /* In rising order of word. */
    uint32_t count, capacity;
};

/* Collects ranges in any order. */
struct position_set_builder {
    struct arena *arena;
    uint64_t *masks; /* By word. */
    uint32_t *words; /* Those whose mask is not 0. */
    uint32_t word_count;
};

struct position_set_builder create_set_builder(struct arena *arena, uint32_t position_count);
/* Adds the positions [start, end). */
void add_positions(struct position_set_builder *builder, uint32_t start, uint32_t end);
/* Each of these leaves the builder empty. `within` may be null; otherwise it limits the result. */
struct position_set finish_set(struct position_set_builder *builder,
                               const struct position_set *within);
void discard_positions(struct position_set_builder *builder);

/* The index of the first chunk whose word is at least `word`. */
uint32_t find_chunk(const struct position_set *set, uint32_t word);
bool contains_position(const struct position_set *set, uint32_t position);
/* The first position from `position` on that the set lacks, or `limit` if that is lower. */
uint32_t find_gap(const struct position_set *set, uint32_t position, uint32_t limit);
/* The first position from `position` on that the set has, or UINT32_MAX. */
uint32_t find_position(const struct position_set *set, uint32_t position);
bool sets_overlap(const struct position_set *first, const struct position_set *second);
/* Returns the number of chunks that it had to move or add, as a measure of the work. */
uint32_t unite_sets(struct arena *arena, struct position_set *set,
                    const struct position_set *other);

/* The bits of `word` that stand for positions in [start, end), which must overlap the word. */
static inline uint64_t get_range_mask(uint32_t word, uint32_t start, uint32_t end)
{
    uint64_t mask = UINT64_MAX;
    if (start / CHUNK_BITS == word)
        mask <<= start % CHUNK_BITS;
    if (end / CHUNK_BITS == word)
        mask &= (UINT64_C(1) << end % CHUNK_BITS) - 1;
    return mask;
}

/* Iterates over maximal runs [start, end) of consecutive positions. */
struct run_iterator {
    const struct position_chunk *chunk, *end_chunk;
    uint64_t remaining;
    uint32_t start, end;
};

static inline struct run_iterator iterate_runs(const struct position_set *set)
{
    if (!set->count)
        return (struct run_iterator){};
    return (struct run_iterator){set->chunks, set->chunks + set->count, set->chunks->mask, 0, 0};
}

bool find_next_run(struct run_iterator *runs);
