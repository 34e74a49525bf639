#include "translate/builtin/ir/arena.h"

#include <stdckdint.h>

#include "support/base/containers.h"

enum { BLOCK_SIZE = 32 * 1024, ALIGNMENT = 8 };

static uint8_t *add_block(struct arena *arena, size_t size)
{
    uint8_t *block = reallocate(nullptr, size);
    arrput(arena->blocks, block);
    return block;
}

void *allocate_in_arena(struct arena *arena, size_t count, size_t size)
{
    size_t total;
    if (ckd_mul(&total, count, size) || total > BLOCK_SIZE / 4) {
        uint8_t *block = allocate(count, size);
        arrput(arena->blocks, block);
        return block;
    }
    total = (total + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
    if (total >= arena->capacity) {
        arena->next = add_block(arena, BLOCK_SIZE);
        arena->capacity = BLOCK_SIZE;
    }
    uint8_t *result = arena->next;
    arena->next += total;
    arena->capacity -= total;
    return memset(result, 0, total);
}

void release_arena(struct arena *arena)
{
    for (size_t i = 0; i < arrlenu(arena->blocks); i++)
        free(arena->blocks[i]);
    arrfree(arena->blocks);
    *arena = (struct arena){};
}
