/* Copying and filling. A short run is two overlapping accesses, one from each end, with no loop.
 * All loads come before the stores that could overwrite their source, so one routine is memcpy and
 * memmove. */
#include "translate/runtime/strings/block.h"

void *pexe_memmove(uint8_t *to, const uint8_t *from, uint32_t size);
void *pexe_memset(uint8_t *to, int byte, uint32_t size);

typedef uint8_t bytes_16 __attribute__((vector_size(16)));

struct two_blocks {
    block first, second;
};

struct stride {
    block first, second, third, fourth;
};

INLINE struct two_blocks load_two(const uint8_t *from)
{
    return (struct two_blocks){load_block(from), load_block(from + BLOCK)};
}

INLINE void store_two(uint8_t *to, block first, block second)
{
    STORE(to, first);
    STORE(to + BLOCK, second);
}

INLINE struct stride load_stride(const uint8_t *from)
{
    struct two_blocks low = load_two(from), high = load_two(from + STRIDE / 2);
    return (struct stride){low.first, low.second, high.first, high.second};
}

INLINE void store_stride(uint8_t *to, struct stride blocks)
{
    store_two(to, blocks.first, blocks.second);
    store_two(to + STRIDE / 2, blocks.third, blocks.fourth);
}

#define ALIGNED(address) __builtin_assume_aligned(address, BLOCK)

#define MOVE_ENDS(type)                                                                            \
    do {                                                                                           \
        type head = LOAD(type, from), tail = LOAD(type, from + size - sizeof(type));               \
        STORE(to, head);                                                                           \
        STORE(to + size - sizeof(type), tail);                                                     \
    } while (0)

/* Without vectors, aligned loads are worth a loop of their own. */
INLINE bool prefers_aligned(const uint8_t *to, const uint8_t *from)
{
    return BLOCK == 4 && (to - from) % BLOCK == 0;
}

INLINE void move_forwards(uint8_t *to, const uint8_t *from, size_t size)
{
    block head = load_block(from);
    struct stride tail = load_stride(from + size - STRIDE);
    size_t at = BLOCK - (uintptr_t)to % BLOCK;
    if (prefers_aligned(to, from))
        for (; at < size - STRIDE; at += STRIDE)
            store_stride(ALIGNED(to + at), load_stride(ALIGNED(from + at)));
    for (; at < size - STRIDE; at += STRIDE)
        store_stride(ALIGNED(to + at), load_stride(from + at));
    store_stride(to + size - STRIDE, tail);
    STORE(to, head);
}

INLINE void move_backwards(uint8_t *to, const uint8_t *from, size_t size)
{
    struct stride head = load_stride(from);
    block tail = load_block(from + size - BLOCK);
    for (size_t end = size - (uintptr_t)(to + size) % BLOCK; end > STRIDE; end -= STRIDE)
        store_stride(ALIGNED(to + end - STRIDE), load_stride(from + end - STRIDE));
    store_stride(to, head);
    STORE(to + size - BLOCK, tail);
}

void *pexe_memmove(uint8_t *to, const uint8_t *from, uint32_t size)
{
    if (size < BLOCK) {
        if (BLOCK > 16 && size >= 16) {
            MOVE_ENDS(bytes_16);
        } else if (BLOCK > 8 && size >= 8) {
            MOVE_ENDS(uint64_t);
        } else if (BLOCK > 4 && size >= 4) {
            MOVE_ENDS(uint32_t);
        } else if (size) {
            uint8_t middle = from[size / 2];
            MOVE_ENDS(uint8_t);
            to[size / 2] = middle;
        }
    } else if (LIKELY(size <= 2 * BLOCK)) {
        MOVE_ENDS(block);
    } else if (size <= STRIDE) {
        struct two_blocks head = load_two(from), tail = load_two(from + size - STRIDE / 2);
        store_two(to, head.first, head.second);
        store_two(to + size - STRIDE / 2, tail.first, tail.second);
    } else if (size <= 2 * STRIDE) {
        struct stride head = load_stride(from), tail = load_stride(from + size - STRIDE);
        store_stride(to, head);
        store_stride(to + size - STRIDE, tail);
    } else if ((uintptr_t)to - (uintptr_t)from >= size) {
        move_forwards(to, from, size);
    } else {
        move_backwards(to, from, size);
    }
    return to;
}

#define FILL_ENDS(type)                                                                            \
    do {                                                                                           \
        __builtin_memcpy_inline(to, &bytes, sizeof(type));                                         \
        __builtin_memcpy_inline(to + size - sizeof(type), &bytes, sizeof(type));                   \
    } while (0)

void *pexe_memset(uint8_t *to, int byte, uint32_t size)
{
    const block bytes = broadcast_byte(byte);
    const struct stride stride = {bytes, bytes, bytes, bytes};
    if (size < BLOCK) {
#if BLOCK > 4
        if (size >= 16)
            FILL_ENDS(bytes_16);
        else if (size >= 8)
            FILL_ENDS(uint64_t);
        else if (size >= 4)
            FILL_ENDS(uint32_t);
        else
#endif
            if (size)
            to[0] = to[size / 2] = to[size - 1] = byte;
    } else if (LIKELY(size <= 2 * BLOCK)) {
        FILL_ENDS(block);
    } else if (size <= STRIDE) {
        store_two(to, bytes, bytes);
        store_two(to + size - STRIDE / 2, bytes, bytes);
    } else if (size <= 2 * STRIDE) {
        store_stride(to, stride);
        store_stride(to + size - STRIDE, stride);
    } else {
        store_stride(to, stride);
        for (size_t at = STRIDE - (uintptr_t)to % BLOCK; at < size - STRIDE; at += STRIDE)
            store_stride(ALIGNED(to + at), stride);
        store_stride(to + size - STRIDE, stride);
    }
    return to;
}

/* The names that code generators call. */
__asm__(".globl memcpy, memmove, memset\n"
        ".set memcpy, pexe_memmove\n"
        ".set memmove, pexe_memmove\n"
        ".set memset, pexe_memset");
