/* Segregated fits with boundary tags. A region is a page-aligned run of chunks that ends with a
 * sentinel chunk of size 0. Free chunks are never adjacent. Memory goes back to the kernel by
 * unmapping the inside of a free chunk, which splits its region; so the address space, locked
 * memory and resident size all fall together. */
#define _GNU_SOURCE
#include "heap.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "../reclaim.h"
#include "fork_lock.h"
#include "libc.h"
#include "retention.h"
#include "syscall.h"

struct chunk {
    size_t previous_size; /* 0 for the first chunk of a region. */
    size_t size;          /* Includes the header. */
    uint32_t is_zero;     /* The block is as the kernel mapped it, except for the links. */
    struct tag tag;
    /* The block starts here. These link a free chunk into its bin. */
    struct chunk *next, *previous;
};

constexpr size_t HEADER_SIZE = __builtin_offsetof(struct chunk, next);
static_assert(HEADER_SIZE == BLOCK_ALIGNMENT);
constexpr size_t MIN_CHUNK_SIZE = 2 * HEADER_SIZE;
constexpr size_t MAX_BLOCK_SIZE = PTRDIFF_MAX;
/* Unmapping smaller chunks could exhaust vm.max_map_count. */
constexpr size_t MIN_UNMAPPED_CHUNK_SIZE = 32 << 10;
/* Bounds of the size of a region that many blocks share. The largest is that of a huge page. */
constexpr size_t MIN_GROWTH_SIZE = 128 << 10;
constexpr size_t MAX_GROWTH_SIZE = 2 << 20;
constexpr unsigned BIN_COUNT = 128;
constexpr unsigned BITMAP_WORD_BITS = 32;
constexpr unsigned MAX_PROBE_COUNT = 8;

static struct {
    volatile int lock;
    volatile size_t mapped_size; /* May be read without the lock. */
    size_t unmappable_size;      /* The total of the free chunks for which is_unmappable is true. */
    uint32_t nonempty_bins[BIN_COUNT / BITMAP_WORD_BITS];
    struct chunk *bins[BIN_COUNT];
} heap;

/* A signal handler may call mmap, which may call reclaim_free_chunks. */
static thread_local volatile bool is_using_heap;

static void lock_heap(void)
{
    is_using_heap = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    __lock(&heap.lock);
}

static void unlock_heap(void)
{
    __unlock(&heap.lock);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    is_using_heap = false;
}

/* Offsets are integers, since they can exceed PTRDIFF_MAX. */
static struct chunk *get_chunk_at(void *base, size_t offset)
{
    return (struct chunk *)((uintptr_t)base + offset);
}

static struct chunk *get_chunk(void *block)
{
    return get_chunk_at(block, -HEADER_SIZE);
}

static struct chunk *get_following_chunk(struct chunk *chunk)
{
    return get_chunk_at(chunk, chunk->size);
}

static size_t get_chunk_size(size_t block_size)
{
    return MAX(__builtin_align_up(block_size + HEADER_SIZE, BLOCK_ALIGNMENT), MIN_CHUNK_SIZE);
}

static size_t get_region_size(size_t chunk_size)
{
    return __builtin_align_up(chunk_size + HEADER_SIZE, PAGE_SIZE);
}

static unsigned get_bin_index(size_t chunk_size)
{
    return get_size_index(chunk_size / BLOCK_ALIGNMENT);
}

/* Three pages always contain a whole one besides the chunks that must remain on each side. */
static bool is_unmappable(size_t chunk_size)
{
    return chunk_size >= MIN_UNMAPPED_CHUNK_SIZE && chunk_size >= 3 * PAGE_SIZE;
}

static void set_chunk_size(struct chunk *chunk, size_t size)
{
    chunk->size = size;
    get_following_chunk(chunk)->previous_size = size;
}

/* Extends or shortens `chunk` so that its region ends at `end`. */
static void end_region(struct chunk *chunk, uintptr_t end)
{
    set_chunk_size(chunk, end - HEADER_SIZE - (uintptr_t)chunk);
    struct chunk *sentinel = get_following_chunk(chunk);
    sentinel->size = 0;
    sentinel->tag.state = BLOCK_SLAB;
}

[[gnu::noinline]] static void insert_into_bin(struct chunk *chunk)
{
    unsigned index = get_bin_index(chunk->size);
    chunk->tag.state = BLOCK_FREE;
    chunk->previous = nullptr;
    chunk->next = heap.bins[index];
    if (chunk->next)
        chunk->next->previous = chunk;
    heap.bins[index] = chunk;
    heap.nonempty_bins[index / BITMAP_WORD_BITS] |= 1U << index % BITMAP_WORD_BITS;
    if (is_unmappable(chunk->size))
        heap.unmappable_size += chunk->size;
}

[[gnu::noinline]] static void remove_from_bin(struct chunk *chunk)
{
    unsigned index = get_bin_index(chunk->size);
    *(chunk->previous ? &chunk->previous->next : &heap.bins[index]) = chunk->next;
    if (chunk->next)
        chunk->next->previous = chunk->previous;
    if (!heap.bins[index])
        heap.nonempty_bins[index / BITMAP_WORD_BITS] &= ~(1U << index % BITMAP_WORD_BITS);
    if (is_unmappable(chunk->size))
        heap.unmappable_size -= chunk->size;
}

/* Examines at most `probe_count` chunks of the bin that may also contain too small ones. */
[[gnu::noinline]] static struct chunk *remove_fitting_chunk(size_t size, unsigned probe_count)
{
    unsigned index = get_bin_index(size);
    struct chunk *chunk = heap.bins[index];
    while (chunk && chunk->size < size)
        chunk = --probe_count ? chunk->next : nullptr;
    for (index++; !chunk && index < BIN_COUNT; index = (index | (BITMAP_WORD_BITS - 1)) + 1) {
        uint32_t bits = heap.nonempty_bins[index / BITMAP_WORD_BITS] >> index % BITMAP_WORD_BITS;
        if (bits)
            chunk = heap.bins[index + __builtin_ctz(bits)];
    }
    if (chunk)
        remove_from_bin(chunk);
    return chunk;
}

[[gnu::noinline]] static void merge_with_following(struct chunk *chunk)
{
    struct chunk *following = get_following_chunk(chunk);
    if (following->tag.state != BLOCK_FREE)
        return;
    remove_from_bin(following);
    set_chunk_size(chunk, chunk->size + following->size);
    chunk->is_zero = false;
}

/* Shortens `chunk` to `size`, and returns a chunk, in no bin, that has the rest. */
[[gnu::noinline]] static struct chunk *split_chunk(struct chunk *chunk, size_t size)
{
    struct chunk *rest = get_chunk_at(chunk, size);
    set_chunk_size(rest, chunk->size - size);
    set_chunk_size(chunk, size);
    rest->is_zero = chunk->is_zero;
    return rest;
}

/* The chunk that follows `chunk` must not be free. */
static void free_excess(struct chunk *chunk, size_t size)
{
    if (chunk->size - size >= MIN_CHUNK_SIZE)
        insert_into_bin(split_chunk(chunk, size));
}

/* Unmaps the whole pages of the free `chunk`, if it has any. Returns false if the kernel fails. */
static bool unmap_chunk(struct chunk *chunk)
{
    struct chunk *following = get_following_chunk(chunk);
    bool is_first = chunk->previous_size == 0, is_last = following->size == 0;
    uintptr_t start = (uintptr_t)chunk + (is_first ? 0 : get_chunk_size(0) + HEADER_SIZE);
    uintptr_t end = (uintptr_t)following + (is_last ? HEADER_SIZE : -MIN_CHUNK_SIZE);
    start = __builtin_align_up(start, PAGE_SIZE);
    end = __builtin_align_down(end, PAGE_SIZE);
    if (start >= end)
        return true;

    remove_from_bin(chunk);
    if (__syscall(SYS_munmap, start, end - start) != 0) {
        insert_into_bin(chunk);
        return false;
    }
    heap.mapped_size -= end - start;
    __record_unmapping(end - start);
    if (!is_first) {
        end_region(chunk, start);
        insert_into_bin(chunk);
    }
    if (!is_last) {
        struct chunk *rest = (struct chunk *)end;
        *rest = (struct chunk){};
        set_chunk_size(rest, (uintptr_t)following - end);
        insert_into_bin(rest);
    }
    return true;
}

/* Unmaps free chunks, largest first, until heap.unmappable_size is below `target_size`. With 0 it
 * visits every chunk that can contain a page. */
[[gnu::noinline]] static void unmap_free_chunks(size_t target_size)
{
    for (unsigned index = BIN_COUNT - 1; index >= get_bin_index(PAGE_SIZE - HEADER_SIZE); index--) {
        for (struct chunk *chunk = heap.bins[index], *next; chunk; chunk = next) {
            next = chunk->next;
            if (heap.unmappable_size < target_size || !unmap_chunk(chunk))
                return;
        }
    }
}

static size_t get_growth_size(void)
{
    size_t size = MIN(MAX(heap.mapped_size / 8, MIN_GROWTH_SIZE), MAX_GROWTH_SIZE);
    return (size_t)1 << (31 - __builtin_clz(size));
}

/* The slack keeps a heap of steady size from mapping and unmapping. */
[[gnu::noinline]] static void trim_and_unlock_heap(void)
{
    size_t slack_size = get_growth_size(), target_size = __retention.size + slack_size;
    if (heap.unmappable_size > target_size + slack_size)
        unmap_free_chunks(target_size);
    unlock_heap();
}

static int reclaim_free_chunks(void)
{
    if (is_using_heap)
        return false;
    lock_heap();
    size_t old_size = heap.mapped_size;
    unmap_free_chunks(0);
    bool has_reclaimed = heap.mapped_size < old_size;
    __retention.size = 0;
    __retention.unmapped_size = 0;
    unlock_heap();
    return has_reclaimed;
}

/* Returns the one chunk of a new region of `size` bytes, in no bin, or null. */
[[gnu::noinline]] static struct chunk *map_region(size_t size, enum allocation_kind kind)
{
    /* Slabs are written at once, and one system call is cheaper than many page faults. */
    int flags = kind == ALLOCATE_SLAB && size > MIN_GROWTH_SIZE ? MAP_POPULATE : 0;
    uintptr_t start = __syscall(SYS_mmap2, 0, size, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (start > -4096UL)
        return nullptr;
    __reclaim_heap = reclaim_free_chunks;
    heap.mapped_size += size;
    __record_mapping(size);
    struct chunk *chunk = (struct chunk *)start;
    chunk->is_zero = true;
    end_region(chunk, start + size);
    return chunk;
}

/* Returns a chunk of at least `size` bytes, in no bin, or null. A large one gets a region of its
 * own. */
static struct chunk *obtain_chunk(size_t size, enum allocation_kind kind)
{
    struct chunk *chunk = remove_fitting_chunk(size, MAX_PROBE_COUNT);
    if (chunk)
        return chunk;
    size_t growth_size = get_growth_size();
    if (size <= growth_size / 4)
        chunk = map_region(growth_size, kind);
    if (!chunk)
        chunk = map_region(get_region_size(size), kind);
    return chunk ? chunk : remove_fitting_chunk(size, UINT_MAX);
}

void *__heap_allocate(size_t size, size_t alignment, enum allocation_kind kind)
{
    size_t padding_size = alignment > BLOCK_ALIGNMENT ? alignment + MIN_CHUNK_SIZE : 0;
    if (size > MAX_BLOCK_SIZE || padding_size > MAX_BLOCK_SIZE - size)
        return nullptr;
    size_t chunk_size = get_chunk_size(size);

    lock_heap();
    struct chunk *chunk = obtain_chunk(chunk_size + padding_size, kind);
    if (!chunk) {
        unlock_heap();
        return nullptr;
    }
    if (padding_size) {
        struct chunk *padding = chunk;
        uintptr_t address = (uintptr_t)&padding->next;
        chunk =
            split_chunk(padding, __builtin_align_up(address + MIN_CHUNK_SIZE, alignment) - address);
        insert_into_bin(padding);
    }
    chunk->tag = (struct tag){kind == ALLOCATE_SLAB ? BLOCK_SLAB : BLOCK_ALLOCATED, HEAP_CLASS};
    /* A neighbor in the last page of a large block's region would rule out mremap. */
    if (chunk->previous_size || chunk_size < MIN_GROWTH_SIZE
        || chunk->size - chunk_size >= PAGE_SIZE)
        free_excess(chunk, chunk_size);
    size_t dirty_size = chunk->is_zero ? sizeof *chunk - HEADER_SIZE : size;
    chunk->is_zero = false;
    if (padding_size)
        trim_and_unlock_heap();
    else
        unlock_heap();

    void *block = get_chunk_at(chunk, HEADER_SIZE);
    return kind == ALLOCATE_ZEROED_BLOCK ? memset(block, 0, dirty_size) : block;
}

void __heap_free(void *block)
{
    struct chunk *chunk = get_chunk(block);
    lock_heap();
    /* Another thread may have freed it since the caller's check. */
    if (chunk->tag.state == BLOCK_FREE)
        __fail_on_invalid_block();
    struct chunk *preceding = get_chunk_at(chunk, -chunk->previous_size);
    merge_with_following(chunk);
    insert_into_bin(chunk);
    if (preceding != chunk && preceding->tag.state == BLOCK_FREE) {
        remove_from_bin(preceding);
        merge_with_following(preceding);
        insert_into_bin(preceding);
    }
    trim_and_unlock_heap();
}

/* Grows `chunk` to at least `size` bytes if it fills its region. Returns it, or null. */
static struct chunk *remap_chunk(struct chunk *chunk, size_t size)
{
    if (chunk->previous_size || get_following_chunk(chunk)->size)
        return nullptr;
    size_t old_size = chunk->size + HEADER_SIZE, new_size = get_region_size(size);
    uintptr_t start = __syscall(SYS_mremap, chunk, old_size, new_size, MREMAP_MAYMOVE, 0);
    if (start > -4096UL)
        return nullptr;
    heap.mapped_size += new_size - old_size;
    __record_mapping(new_size - old_size);
    end_region((struct chunk *)start, start + new_size);
    return (struct chunk *)start;
}

void *__heap_resize(void *block, size_t size)
{
    if (size > MAX_BLOCK_SIZE)
        return nullptr;
    struct chunk *chunk = get_chunk(block), *resized = chunk;
    size_t old_size = chunk->size, new_size = get_chunk_size(size);
    lock_heap();
    merge_with_following(chunk);
    if (chunk->size >= new_size)
        free_excess(chunk, new_size);
    else if (!(resized = remap_chunk(chunk, new_size)))
        free_excess(chunk, old_size);
    trim_and_unlock_heap();
    return resized ? get_chunk_at(resized, HEADER_SIZE) : nullptr;
}

size_t __heap_get_capacity(void *block)
{
    return get_chunk(block)->size - HEADER_SIZE;
}

size_t __heap_get_mapped_size(void)
{
    return heap.mapped_size;
}

void __heap_expire(void)
{
    if (!__has_retention_period_ended())
        return;
    lock_heap();
    __update_retention_period();
    trim_and_unlock_heap();
}

void __heap_atfork(int stage)
{
    is_using_heap = true;
    handle_lock_at_fork(&heap.lock, stage);
    is_using_heap = stage < 0;
}
