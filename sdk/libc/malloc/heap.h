/* The heap: blocks of any size in mappings from the kernel, under one lock. */
#pragma once

#include "block.h"

enum allocation_kind { ALLOCATE_BLOCK, ALLOCATE_ZEROED_BLOCK, ALLOCATE_SLAB };

/* Returns null on failure, and leaves errno unchanged. `alignment` is a power of two of at least
 * BLOCK_ALIGNMENT. */
hidden void *__heap_allocate(size_t size, size_t alignment, enum allocation_kind kind);
hidden void __heap_free(void *block);
/* Resizes `block` without copying it, and returns its address. Returns null if that is impossible.
 */
hidden void *__heap_resize(void *block, size_t size);
hidden size_t __heap_get_capacity(void *block);
hidden size_t __heap_get_mapped_size(void);
/* Unmaps the free memory whose retention period has ended. */
hidden void __heap_expire(void);
/* `stage` is that of __malloc_atfork. */
hidden void __heap_atfork(int stage);
