/* The string routines work a block at a time: a vector where the target has them, else a word.
 * Comparing two blocks returns a mask with MASK_BITS bits for each byte, first byte lowest.
 *
 * The routines take 32-bit lengths, since x32 code leaves the upper half of one undefined. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), true)
#define UNLIKELY(condition) __builtin_expect(!!(condition), false)

#if defined __AVX2__
#define BLOCK 32
#elif defined __SSE2__ || defined __aarch64__
#define BLOCK 16
#else
#define BLOCK 4
#endif

enum { STRIDE = 4 * BLOCK };

#if BLOCK > 4
typedef uint8_t block __attribute__((vector_size(BLOCK)));
typedef char signed_block __attribute__((vector_size(BLOCK)));

INLINE block broadcast_byte(uint8_t byte)
{
    return (block){0} + byte;
}

/* Zero in each byte where either is zero. */
INLINE block merge_zero_bytes(block a, block b)
{
    return __builtin_elementwise_min(a, b);
}

/* Zero in each byte where the two differ or end. */
INLINE block mark_string_stops(block a, block b)
{
    return merge_zero_bytes(a, (block)(a == b));
}

#ifdef __aarch64__
typedef uint64_t mask;
enum { MASK_BITS = 4 };
#define FULL_MASK UINT64_MAX

INLINE mask get_equal_mask(block a, block b)
{
    typedef uint16_t pairs __attribute__((vector_size(16)));
    typedef uint8_t halves __attribute__((vector_size(8)));
    return (mask) __builtin_convertvector((pairs)(a == b) >> 4, halves);
}
#else
typedef uint32_t mask;
enum { MASK_BITS = 1 };
#define FULL_MASK (UINT32_MAX >> (32 - BLOCK))

INLINE mask get_equal_mask(block a, block b)
{
#if BLOCK == 32
    return __builtin_ia32_pmovmskb256((signed_block)(a == b));
#else
    return __builtin_ia32_pmovmskb128((signed_block)(a == b));
#endif
}
#endif

#else
typedef uint32_t block, mask;
enum { MASK_BITS = 8 };
#define FULL_MASK 0x80808080u

INLINE block broadcast_byte(uint8_t byte)
{
    return byte * 0x01010101u;
}

INLINE mask get_nonzero_mask(block bytes)
{
    return (((bytes & ~FULL_MASK) + ~FULL_MASK) | bytes) & FULL_MASK;
}

INLINE mask get_equal_mask(block a, block b)
{
    return get_nonzero_mask(a ^ b) ^ FULL_MASK;
}

INLINE block merge_zero_bytes(block a, block b)
{
    return get_nonzero_mask(a) & get_nonzero_mask(b);
}

INLINE block mark_string_stops(block a, block b)
{
    return get_nonzero_mask(a) & get_equal_mask(a, b);
}
#endif

INLINE mask get_zero_mask(block bytes)
{
    return get_equal_mask(bytes, broadcast_byte(0));
}

INLINE size_t get_first_byte_index(mask bytes)
{
    return (unsigned)__builtin_ctzg(bytes) / MASK_BITS;
}

#define LOAD(type, from)                                                                           \
    ({                                                                                             \
        type loaded;                                                                               \
        __builtin_memcpy_inline(&loaded, from, sizeof loaded);                                     \
        loaded;                                                                                    \
    })
#define STORE(to, value) __builtin_memcpy_inline(to, &(value), sizeof(value))

INLINE block load_block(const uint8_t *from)
{
    return LOAD(block, from);
}

INLINE block load_aligned(const uint8_t *from)
{
    return *(const block *)from;
}

/* Whether reading that far could leave the page, whatever the page size. */
INLINE bool may_cross_page(const uint8_t *from, size_t size)
{
    return (uintptr_t)from % 4096 > 4096 - size;
}
