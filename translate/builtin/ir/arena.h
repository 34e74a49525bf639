/* Memory that is released all at once, when a function has been compiled. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct arena {
    uint8_t **blocks; /* An stb_ds array. */
    uint8_t *next;
    size_t capacity; /* The bytes left at `next`. */
};

/* The result is zeroed. */
[[gnu::malloc, gnu::returns_nonnull]] void *allocate_in_arena(struct arena *arena, size_t count,
                                                              size_t size);
void release_arena(struct arena *arena);

#define NEW_ARRAY(arena, type, count) ((type *)allocate_in_arena(arena, count, sizeof(type)))

/* Empties an stb_ds array and keeps its capacity. */
#define CLEAR_ARRAY(array) ((array) ? (void)(stbds_header(array)->length = 0) : (void)0)
