/* The allocator's entry points. Each thread keeps free small blocks in a bin per size class, and
 * exchanges them with slabs in batches. A bin's limit grows with use, within a budget that all
 * threads share, so that many threads do not tie up much memory. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "../reclaim.h"
#include "heap.h"
#include "retention.h"
#include "slabs.h"

/* The optimizer assumes that no other code can see an allocator's state, so these stay calls. */
#define ENTRY_POINT [[gnu::noinline]]
#define SLOW_PATH [[gnu::noinline, clang::minsize]] static

struct bin {
    struct free_block *head;
    int vacancy_count; /* The bin's limit less the length of the list. */
};

struct thread_cache {
    struct bin bins[CLASS_COUNT];
    int expiry_countdown;  /* Calls of free until it checks the retention period. */
    unsigned period_start; /* Of the retention period in which the bins were last emptied. */
    uint16_t limits[CLASS_COUNT];
    uint8_t overflow_counts[CLASS_COUNT]; /* Since the last refill. */
    uint8_t miss_count;                   /* Up to WARM_UP_MISS_COUNT. */
    uint8_t arena_number; /* The arena's index plus one, or 0 before the first refill. */
};

/* A thread that allocates less often than this caches nothing. */
constexpr unsigned WARM_UP_MISS_COUNT = 32;
constexpr int EXPIRY_INTERVAL = 400;
constexpr size_t MAX_BIN_SIZE = 32 << 10;
constexpr unsigned MIN_FULL_BIN_LIMIT = 4;
constexpr unsigned MAX_BIN_LIMIT = 512;
/* A bin that overflows this often in a row is in a phase of freeing. If its blocks are scattered,
 * each may be all that keeps a slab allocated, so it gets a low limit. */
constexpr unsigned MAX_OVERFLOW_COUNT = 2;
constexpr unsigned SCATTERED_BIN_LIMIT = 8;
constexpr unsigned MAX_CONTIGUOUS_RUN_COUNT = 3;
/* A smaller heap is not worth reading the clock for. */
constexpr size_t MIN_EXPIRING_HEAP_SIZE = 1 << 20;

/* What the limits of all threads' bins allow, in bytes. */
static _Atomic size_t total_limit_size;
/* get_size_class, memoized. An entry starts as HEAP_CLASS, whose bin is always empty. */
static volatile uint8_t size_classes[MAX_SMALL_SIZE / BLOCK_ALIGNMENT + 1];

static struct thread_cache *get_cache(void)
{
    static thread_local struct thread_cache per_thread_cache;
    static struct thread_cache only_cache;
    return HAS_THREADS ? &per_thread_cache : &only_cache;
}

/* Returns blocks to their slabs until at most `max_count` are left, and then the number of runs. */
SLOW_PATH unsigned drain_bin(unsigned size_class, unsigned max_count)
{
    struct thread_cache *cache = get_cache();
    struct bin *bin = &cache->bins[size_class];
    int excess_count = cache->limits[size_class] - bin->vacancy_count - (int)max_count;
    if (excess_count <= 0)
        return 0;
    bin->vacancy_count += excess_count;
    return __return_slab_blocks(size_class, excess_count, &bin->head);
}

/* Leaves the bin at most half full. */
SLOW_PATH void set_bin_limit(unsigned size_class, unsigned limit)
{
    struct thread_cache *cache = get_cache();
    int change = (int)limit - cache->limits[size_class];
    if (HAS_THREADS && change)
        total_limit_size += change * get_stride(size_class);
    cache->limits[size_class] = limit;
    cache->bins[size_class].vacancy_count += change;
    drain_bin(size_class, limit / 2);
}

/* Doubles the bin's limit, up to `max_limit`, if the budget allows. */
SLOW_PATH void grow_bin(unsigned size_class, unsigned max_limit)
{
    struct thread_cache *cache = get_cache();
    unsigned limit = cache->limits[size_class];
    if (cache->miss_count < WARM_UP_MISS_COUNT) {
        cache->miss_count++;
    } else if (!HAS_THREADS || total_limit_size < __retention.limit / 2) {
        unsigned full_limit = MAX(MAX_BIN_SIZE / get_stride(size_class), MIN_FULL_BIN_LIMIT);
        limit = MIN(MAX(2 * limit, 2), full_limit);
    }
    set_bin_limit(size_class, MIN(limit, max_limit));
}

void __flush_thread_cache(void)
{
    for (unsigned size_class = HEAP_CLASS + 1; size_class < CLASS_COUNT; size_class++)
        set_bin_limit(size_class, 0);
}

static void *pop_block(struct bin *bin)
{
    struct free_block *block = bin->head;
    check_state(block, BLOCK_FREE);
    get_tag(block)->state = BLOCK_ALLOCATED;
    bin->head = block->next;
    bin->vacancy_count++;
    return block;
}

/* `arena_offset` selects an arena relative to the thread's own. */
static void *allocate_small(size_t size, unsigned arena_offset)
{
    static _Atomic unsigned thread_count;
    struct thread_cache *cache = get_cache();
    if (HAS_THREADS && !cache->arena_number)
        cache->arena_number = thread_count++ % ARENA_COUNT + 1;

    unsigned size_class = get_size_class(size);
    volatile uint8_t *memo = &size_classes[get_extra_unit_count(size)];
    if (*memo == HEAP_CLASS)
        *memo = size_class;
    struct bin *bin = &cache->bins[size_class];
    if (!bin->head) {
        if (arena_offset == 0)
            grow_bin(size_class, MAX_BIN_LIMIT);
        cache->overflow_counts[size_class] = 0;
        bin->vacancy_count -=
            __take_slab_blocks((cache->arena_number - 1U + arena_offset) % ARENA_COUNT, size_class,
                               MAX(cache->limits[size_class] / 2, 1), &bin->head);
    }
    return bin->head ? pop_block(bin) : nullptr;
}

/* On failure it gives up every cache and tries again, for a small block in every arena. */
SLOW_PATH void *allocate_uncached(size_t size, size_t alignment, enum allocation_kind kind)
{
    bool is_small = size <= MAX_SMALL_SIZE && alignment == BLOCK_ALIGNMENT;
    for (unsigned attempt = 0;; attempt++) {
        void *block =
            is_small ? allocate_small(size, attempt) : __heap_allocate(size, alignment, kind);
        if (block)
            return block;
        if (attempt == 0) {
            __flush_thread_cache();
            reclaim_memory();
        } else if (!is_small || attempt == ARENA_COUNT) {
            errno = ENOMEM;
            return nullptr;
        }
    }
}

ENTRY_POINT [[gnu::malloc]] void *__libc_malloc(size_t size)
{
    if (size <= MAX_SMALL_SIZE) {
        struct bin *bin = &get_cache()->bins[size_classes[get_extra_unit_count(size)]];
        if (__builtin_expect(bin->head != nullptr, true))
            return pop_block(bin);
    }
    return allocate_uncached(size, BLOCK_ALIGNMENT, ALLOCATE_BLOCK);
}

ENTRY_POINT [[gnu::malloc]] void *__libc_calloc(size_t count, size_t size)
{
    size_t total_size;
    if (__builtin_mul_overflow(count, size, &total_size))
        total_size = SIZE_MAX;
    if (total_size > MAX_SMALL_SIZE)
        return allocate_uncached(total_size, BLOCK_ALIGNMENT, ALLOCATE_ZEROED_BLOCK);
    void *block = __libc_malloc(total_size);
    return block ? memset(block, 0, total_size) : nullptr;
}

ENTRY_POINT [[gnu::malloc]] void *__libc_aligned_alloc(size_t alignment, size_t size)
{
    return allocate_uncached(size, alignment, ALLOCATE_BLOCK);
}

/* Once per retention period, empties the bins and unmaps what was retained. */
static void expire_caches(struct thread_cache *cache)
{
    cache->expiry_countdown = EXPIRY_INTERVAL;
    if (__heap_get_mapped_size() < MIN_EXPIRING_HEAP_SIZE)
        return;
    __heap_expire();
    if (cache->period_start != __retention.period_start) {
        cache->period_start = __retention.period_start;
        __flush_thread_cache();
    }
}

SLOW_PATH void finish_free(unsigned size_class)
{
    struct thread_cache *cache = get_cache();
    if (cache->expiry_countdown < 0)
        expire_caches(cache);
    if (cache->bins[size_class].vacancy_count >= 0)
        return;
    bool is_scattered = false;
    if (cache->overflow_counts[size_class] < MAX_OVERFLOW_COUNT)
        cache->overflow_counts[size_class]++;
    else
        is_scattered = drain_bin(size_class, 0) > MAX_CONTIGUOUS_RUN_COUNT;
    grow_bin(size_class, is_scattered ? SCATTERED_BIN_LIMIT : MAX_BIN_LIMIT);
}

SLOW_PATH void free_heap_block(void *block)
{
    __heap_free(block);
    struct thread_cache *cache = get_cache();
    if (--cache->expiry_countdown < 0)
        expire_caches(cache);
}

ENTRY_POINT void __libc_free(void *pointer)
{
    struct free_block *block = pointer;
    if (!block)
        return;
    check_state(block, BLOCK_ALLOCATED);
    unsigned size_class = get_tag(block)->size_class;
    if (__builtin_expect(size_class == HEAP_CLASS, false)) {
        free_heap_block(block);
        return;
    }
    struct thread_cache *cache = get_cache();
    struct bin *bin = &cache->bins[size_class];
    get_tag(block)->state = BLOCK_FREE;
    block->next = bin->head;
    bin->head = block;
    if (__builtin_expect((--bin->vacancy_count | --cache->expiry_countdown) < 0, false))
        finish_free(size_class);
}

static size_t get_capacity(void *block)
{
    check_state(block, BLOCK_ALLOCATED);
    unsigned size_class = get_tag(block)->size_class;
    return size_class == HEAP_CLASS ? __heap_get_capacity(block)
                                    : get_stride(size_class) - sizeof(struct tag);
}

ENTRY_POINT size_t __libc_usable_size(void *block)
{
    return block ? get_capacity(block) : 0;
}

[[gnu::noinline]] static void *reallocate(void *block, size_t capacity, size_t size)
{
    void *resized = nullptr;
    if (get_tag(block)->size_class == HEAP_CLASS && size > MAX_SMALL_SIZE)
        resized = __heap_resize(block, size);
    if (!resized && (resized = __libc_malloc(size))) {
        memcpy(resized, block, MIN(size, capacity));
        __libc_free(block);
    }
    return resized;
}

ENTRY_POINT void *__libc_realloc(void *block, size_t size)
{
    if (!block)
        return __libc_malloc(size);
    size_t capacity = get_capacity(block);
    if (size <= capacity && capacity - size <= MAX(capacity / 2, BLOCK_ALIGNMENT))
        return block;
    /* Growing in small steps must not take quadratic time. */
    size_t padded_size = size > capacity ? MAX(size, capacity + capacity / 4) : size;
    void *resized = reallocate(block, capacity, padded_size);
    /* The failure has unmapped free memory, so this may succeed even for the same size. */
    if (!resized)
        resized = reallocate(block, capacity, size);
    return resized || size > capacity ? resized : block;
}
