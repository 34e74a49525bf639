#include "translate/builtin/analysis/position_set.h"

#include <stdlib.h>
#include <string.h>

struct position_set_builder create_set_builder(struct arena *arena, uint32_t position_count)
{
    uint32_t word_count = position_count / CHUNK_BITS + 1;
    return (struct position_set_builder){arena, NEW_ARRAY(arena, uint64_t, word_count),
                                         NEW_ARRAY(arena, uint32_t, word_count), 0};
}

void add_positions(struct position_set_builder *builder, uint32_t start, uint32_t end)
{
    for (uint32_t word = start / CHUNK_BITS; start < end && word * CHUNK_BITS < end; word++) {
        if (!builder->masks[word])
            builder->words[builder->word_count++] = word;
        builder->masks[word] |= get_range_mask(word, start, end);
    }
}

static int compare_words(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static void sort_words(struct position_set_builder *builder)
{
    enum { MAX_SCAN_PER_WORD = 32 };
    uint32_t lowest = UINT32_MAX, highest = 0, count = builder->word_count;
    for (uint32_t i = 0; i < count; i++) {
        lowest = builder->words[i] < lowest ? builder->words[i] : lowest;
        highest = builder->words[i] > highest ? builder->words[i] : highest;
    }
    if ((highest - lowest) / MAX_SCAN_PER_WORD > count) {
        qsort(builder->words, count, sizeof *builder->words, compare_words);
        return;
    }
    for (uint32_t word = lowest, i = 0; i < count; word++)
        if (builder->masks[word])
            builder->words[i++] = word;
}

struct position_set finish_set(struct position_set_builder *builder,
                               const struct position_set *within)
{
    if (builder->word_count > 1)
        sort_words(builder);
    struct position_set set = {
        .chunks = NEW_ARRAY(builder->arena, struct position_chunk, builder->word_count),
        .capacity = builder->word_count};
    for (uint32_t i = 0; i < builder->word_count; i++) {
        uint32_t word = builder->words[i];
        uint64_t mask = builder->masks[word];
        if (within) {
            uint32_t index = find_chunk(within, word);
            bool is_present = index < within->count && within->chunks[index].word == word;
            mask &= is_present ? within->chunks[index].mask : 0;
        }
        if (mask)
            set.chunks[set.count++] = (struct position_chunk){mask, word};
    }
    discard_positions(builder);
    return set;
}

void discard_positions(struct position_set_builder *builder)
{
    while (builder->word_count)
        builder->masks[builder->words[--builder->word_count]] = 0;
}

uint32_t find_chunk(const struct position_set *set, uint32_t word)
{
    uint32_t low = 0, high = set->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (set->chunks[middle].word < word)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool contains_position(const struct position_set *set, uint32_t position)
{
    uint32_t index = find_chunk(set, position / CHUNK_BITS);
    return index < set->count && set->chunks[index].word == position / CHUNK_BITS
        && set->chunks[index].mask >> position % CHUNK_BITS & 1;
}

uint32_t find_gap(const struct position_set *set, uint32_t position, uint32_t limit)
{
    for (uint32_t i = find_chunk(set, position / CHUNK_BITS);
         position < limit && i < set->count && set->chunks[i].word == position / CHUNK_BITS; i++) {
        uint64_t missing = ~set->chunks[i].mask >> position % CHUNK_BITS;
        if (missing) {
            position += (uint32_t)__builtin_ctzll(missing);
            break;
        }
        position = (set->chunks[i].word + 1) * CHUNK_BITS;
    }
    return position < limit ? position : limit;
}

uint32_t find_position(const struct position_set *set, uint32_t position)
{
    for (uint32_t i = find_chunk(set, position / CHUNK_BITS); i < set->count; i++) {
        uint32_t word = set->chunks[i].word;
        uint64_t mask = set->chunks[i].mask & get_range_mask(word, position, UINT32_MAX);
        if (mask)
            return word * CHUNK_BITS + (uint32_t)__builtin_ctzll(mask);
    }
    return UINT32_MAX;
}

bool sets_overlap(const struct position_set *first, const struct position_set *second)
{
    if (first->count > second->count)
        return sets_overlap(second, first);
    uint32_t start = first->count ? find_chunk(first, second->chunks[0].word) : 0;
    for (uint32_t i = start, j = 0; i < first->count && j < second->count; i++) {
        uint32_t word = first->chunks[i].word;
        if (second->chunks[j].word < word)
            j = find_chunk(second, word);
        if (j < second->count && second->chunks[j].word == word
            && second->chunks[j++].mask & first->chunks[i].mask)
            return true;
    }
    return false;
}

uint32_t unite_sets(struct arena *arena, struct position_set *set, const struct position_set *other)
{
    uint32_t added_count = 0;
    for (uint32_t i = 0; i < other->count; i++) {
        uint32_t index = find_chunk(set, other->chunks[i].word);
        if (index < set->count && set->chunks[index].word == other->chunks[i].word)
            set->chunks[index].mask |= other->chunks[i].mask;
        else
            added_count++;
    }
    uint32_t total = set->count + added_count;
    if (total > set->capacity) {
        struct position_chunk *chunks = NEW_ARRAY(arena, struct position_chunk, 2 * total);
        if (set->count)
            memcpy(chunks, set->chunks, set->count * sizeof *chunks);
        set->chunks = chunks;
        set->capacity = 2 * total;
    }
    /* Merges from the end, until the chunks that remain are already in position. */
    uint32_t own = set->count, next = total;
    for (uint32_t others = other->count; next > own;) {
        uint32_t word = other->chunks[others - 1].word;
        if (own && set->chunks[own - 1].word >= word) {
            others -= set->chunks[own - 1].word == word;
            set->chunks[--next] = set->chunks[--own];
        } else {
            set->chunks[--next] = other->chunks[--others];
        }
    }
    set->count = total;
    return total - next + other->count;
}

bool find_next_run(struct run_iterator *runs)
{
    if (runs->chunk == runs->end_chunk)
        return false;
    runs->start = runs->chunk->word * CHUNK_BITS + (uint32_t)__builtin_ctzll(runs->remaining);
    do {
        /* Adding the lowest set bit clears the run, and sets the bit after it. */
        uint64_t carried = runs->remaining + (runs->remaining & -runs->remaining);
        runs->end = runs->chunk->word * CHUNK_BITS
            + (carried ? (uint32_t)__builtin_ctzll(carried) : CHUNK_BITS);
        runs->remaining &= carried;
        if (runs->remaining || ++runs->chunk == runs->end_chunk)
            break;
        runs->remaining = runs->chunk->mask;
    } while (runs->chunk->word * CHUNK_BITS == runs->end && runs->remaining & 1);
    return true;
}
