#include "slabs.h"

#include <sys/param.h>

#include "fork_lock.h"
#include "heap.h"

struct slab {
    struct slab *next, *previous; /* In its arena's list, unless all blocks are taken. */
    struct arena *arena;
    struct free_block *free_list;
    uint16_t free_count; /* The length of free_list. */
    uint16_t block_count;
    uint16_t initialized_count; /* Blocks past these have no tag yet. */
};

struct arena {
    alignas(64) volatile int lock;
    struct slab *slabs[CLASS_COUNT];
};

constexpr size_t FIRST_BLOCK_OFFSET = 32;
static_assert(sizeof(struct slab) + sizeof(struct tag) <= FIRST_BLOCK_OFFSET);
constexpr size_t MIN_SLAB_SIZE = 512;
/* Long runs of tiny blocks suit the CPU's prefetcher, but are less often wholly free. So only a
 * large heap has them. */
constexpr size_t MAX_TINY_STRIDE = 256;
constexpr size_t MAX_SLAB_SIZE = 32 << 10;
constexpr unsigned HEAP_SHARE_DIVISOR = 256;

static struct arena arenas[MAX_ARENA_COUNT];

static void link_slab(struct slab *slab, unsigned size_class)
{
    struct slab **head = &slab->arena->slabs[size_class];
    slab->previous = nullptr;
    slab->next = *head;
    if (slab->next)
        slab->next->previous = slab;
    *head = slab;
}

static void unlink_slab(struct slab *slab, unsigned size_class)
{
    *(slab->previous ? &slab->previous->next : &slab->arena->slabs[size_class]) = slab->next;
    if (slab->next)
        slab->next->previous = slab->previous;
}

static bool is_exhausted(const struct slab *slab)
{
    return slab->free_count == 0 && slab->initialized_count == slab->block_count;
}

static struct slab *create_slab(struct arena *arena, unsigned size_class, unsigned min_count)
{
    size_t stride = get_stride(size_class), size = MIN_SLAB_SIZE;
    if (stride <= MAX_TINY_STRIDE)
        size = MIN(MAX(__heap_get_mapped_size() / HEAP_SHARE_DIVISOR, size), MAX_SLAB_SIZE);
    unsigned count = MAX(min_count, size / stride);
    struct slab *slab = __heap_allocate(FIRST_BLOCK_OFFSET + count * stride - sizeof(struct tag),
                                        BLOCK_ALIGNMENT, ALLOCATE_SLAB);
    if (slab) {
        *slab = (struct slab){.arena = arena, .block_count = count};
        link_slab(slab, size_class);
    }
    return slab;
}

/* Fills the empty free list of `slab` with at most `max_count` blocks that were never used. */
static void initialize_blocks(struct slab *slab, unsigned size_class, unsigned max_count)
{
    size_t stride = get_stride(size_class);
    unsigned count = MIN(max_count, (unsigned)slab->block_count - slab->initialized_count);
    size_t offset = FIRST_BLOCK_OFFSET + slab->initialized_count * stride;
    slab->initialized_count += count;
    slab->free_count = count;
    struct free_block **link = &slab->free_list;
    for (; count > 0; count--, offset += stride) {
        struct free_block *block = (void *)((char *)slab + offset);
        /* As an integer, the tag takes one store instead of three. */
        *(uint32_t *)get_tag(block) =
            __builtin_bit_cast(uint32_t, ((struct tag){BLOCK_FREE, size_class, offset}));
        *link = block;
        link = &block->next;
    }
    *link = nullptr;
}

unsigned __take_slab_blocks(unsigned arena_index, unsigned size_class, unsigned max_count,
                            struct free_block **list)
{
    struct arena *arena = &arenas[arena_index];
    unsigned count = 0;
    __lock(&arena->lock);
    struct slab *slab = arena->slabs[size_class];
    if (slab || (slab = create_slab(arena, size_class, max_count))) {
        if (slab->free_count == 0)
            initialize_blocks(slab, size_class, max_count);
        count = MIN(max_count, slab->free_count);
        slab->free_count -= count;
        *list = slab->free_list;
        slab->free_list = nullptr;
        if (slab->free_count > 0) {
            struct free_block *last = *list;
            for (unsigned index = 1; index < count; index++)
                last = last->next;
            slab->free_list = last->next;
            last->next = nullptr;
        }
        if (is_exhausted(slab))
            unlink_slab(slab, size_class);
    }
    __unlock(&arena->lock);
    return count;
}

/* Adds the list from `first` to `last`, of `count` blocks, to their `slab`. */
static void return_run(struct slab *slab, unsigned size_class, struct free_block *first,
                       struct free_block *last, unsigned count)
{
    if (is_exhausted(slab))
        link_slab(slab, size_class);
    last->next = slab->free_list;
    slab->free_list = first;
    slab->free_count += count;
    if (slab->free_count == slab->initialized_count) {
        unlink_slab(slab, size_class);
        __heap_free(slab);
    }
}

unsigned __return_slab_blocks(unsigned size_class, unsigned count, struct free_block **list)
{
    size_t stride = get_stride(size_class);
    struct arena *locked_arena = nullptr;
    unsigned run_count = 0;
    for (; count > 0; run_count++) {
        struct free_block *first = *list, *last = first;
        struct slab *slab = (void *)((char *)first - get_tag(first)->slab_offset);
        size_t slab_size = FIRST_BLOCK_OFFSET + slab->block_count * stride;
        unsigned run_length = 1;
        for (; run_length < count && (uintptr_t)last->next - (uintptr_t)slab < slab_size;
             run_length++)
            last = last->next;
        *list = last->next;
        count -= run_length;

        if (HAS_THREADS && (!locked_arena || slab->arena != locked_arena)) {
            if (locked_arena)
                __unlock(&locked_arena->lock);
            locked_arena = slab->arena;
            __lock(&locked_arena->lock);
        }
        return_run(slab, size_class, first, last, run_length);
    }
    if (locked_arena)
        __unlock(&locked_arena->lock);
    return run_count;
}

/* An arena's lock is always taken before the heap's. */
void __malloc_atfork(int stage)
{
    for (unsigned index = 0; index < ARENA_COUNT; index++)
        handle_lock_at_fork(&arenas[index].lock, stage);
    __heap_atfork(stage);
}
