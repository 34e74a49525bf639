/* A bounded move-to-front list of the indices of values or blocks. Encoding an index as its rank
 * yields small codes, which are the same wherever a code sequence repeats. */
#pragma once

#include <stdint.h>

constexpr uint32_t NO_INDEX = UINT32_MAX;

enum { MOVE_TO_FRONT_CAPACITY = 96, MOVE_TO_FRONT_RING_SIZE = 128 };

/* A ring buffer, so that an operation costs at most the rank that it affects. */
struct move_to_front_list {
    uint32_t head, count;
    uint32_t ring[MOVE_TO_FRONT_RING_SIZE];
};

static inline uint32_t get_ring_position(const struct move_to_front_list *list, uint32_t rank)
{
    return (list->head + rank) % MOVE_TO_FRONT_RING_SIZE;
}

/* `index` must not be in `list`. A full list drops its last element. */
static inline void push_front(struct move_to_front_list *list, uint32_t index)
{
    list->count += list->count < MOVE_TO_FRONT_CAPACITY;
    list->head--;
    list->ring[get_ring_position(list, 0)] = index;
}

/* Every index below `index_count` has a rank: its position in `list`, or else `list->count` plus
 * its distance from the highest index. */
uint32_t get_rank(const struct move_to_front_list *list, uint32_t index, uint32_t index_count);
/* Returns the index that has `rank`, or NO_INDEX, and removes it from `list` if it is there. */
uint32_t remove_by_rank(struct move_to_front_list *list, uint32_t rank, uint32_t index_count);
