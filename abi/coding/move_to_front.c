#include "abi/coding/move_to_front.h"

/* Returns `list->count` if `index` is not in `list`. */
static uint32_t find_position(const struct move_to_front_list *list, uint32_t index)
{
    uint32_t rank = 0;
    while (rank < list->count && list->ring[get_ring_position(list, rank)] != index)
        rank++;
    return rank;
}

uint32_t get_rank(const struct move_to_front_list *list, uint32_t index, uint32_t index_count)
{
    if (index >= index_count)
        return list->count + index_count;
    uint32_t rank = find_position(list, index);
    return rank < list->count ? rank : list->count + (index_count - 1 - index);
}

uint32_t remove_by_rank(struct move_to_front_list *list, uint32_t rank, uint32_t index_count)
{
    if (rank >= list->count) {
        uint32_t distance = rank - list->count;
        uint32_t index = distance < index_count ? index_count - 1 - distance : NO_INDEX;
        rank = find_position(list, index);
        if (rank == list->count)
            return index;
    }
    uint32_t index = list->ring[get_ring_position(list, rank)];
    for (; rank > 0; rank--)
        list->ring[get_ring_position(list, rank)] = list->ring[get_ring_position(list, rank - 1)];
    list->head++;
    list->count--;
    return index;
}
