/* Searching and comparing. A read may pass the end of a string, but never the end of its page. */
#include "translate/runtime/strings/block.h"

uint32_t pexe_strlen(const uint8_t *string);
const uint8_t *pexe_strchrnul(const uint8_t *string, uint32_t pattern);
const uint8_t *pexe_memchr(const uint8_t *bytes, uint32_t pattern, uint32_t size);
int pexe_strcmp(const uint8_t *a, const uint8_t *b);
int pexe_memcmp(const uint8_t *a, const uint8_t *b, uint32_t size);

enum stop_condition { END = 1, BYTE = 2 };

/* Zero in each byte that the search stops at. */
INLINE block get_stop_bytes(block bytes, enum stop_condition stop_condition, block pattern)
{
    return stop_condition == END ? bytes
        : stop_condition == BYTE ? bytes ^ pattern
                                 : merge_zero_bytes(bytes, bytes ^ pattern);
}

INLINE mask get_stop_mask(const uint8_t *aligned, enum stop_condition stop_condition, block pattern)
{
    block bytes = load_aligned(aligned);
    return stop_condition == BYTE ? get_equal_mask(bytes, pattern)
                                  : get_zero_mask(get_stop_bytes(bytes, stop_condition, pattern));
}

INLINE bool has_stop_in_stride(const uint8_t *aligned, enum stop_condition stop_condition,
                               block pattern)
{
    block all = get_stop_bytes(load_aligned(aligned), stop_condition, pattern);
#pragma clang loop unroll(full)
    for (size_t i = BLOCK; i < STRIDE; i += BLOCK)
        all = merge_zero_bytes(all,
                               get_stop_bytes(load_aligned(aligned + i), stop_condition, pattern));
    return get_zero_mask(all);
}

/* Returns the offset of the first stop. A search for a byte alone stops at the limit, and then
 * returns the limit or more. */
INLINE uint64_t find_stop(const uint8_t *start, enum stop_condition stop_condition, block pattern,
                          uint32_t limit)
{
    size_t skew = (uintptr_t)start % BLOCK;
    const uint8_t *at = start - skew;
    mask found = BLOCK > 4 && LIKELY(!may_cross_page(start, BLOCK))
        ? get_zero_mask(get_stop_bytes(load_block(start), stop_condition, pattern))
        : get_stop_mask(at, stop_condition, pattern) >> skew * MASK_BITS;
    if (LIKELY(found))
        return get_first_byte_index(found);

    uintptr_t end = (uintptr_t)start + limit;
    if (sizeof end == sizeof limit && end < limit)
        end = UINTPTR_MAX;
#define IS_PAST_LIMIT (stop_condition == BYTE && (uintptr_t)at >= end)
    for (;;) {
#pragma clang loop unroll(full)
        for (size_t i = 0; i < STRIDE; i += BLOCK) {
            at += BLOCK;
            if (IS_PAST_LIMIT)
                return limit;
            found = get_stop_mask(at, stop_condition, pattern);
            if (found)
                return (size_t)(at - start) + get_first_byte_index(found);
        }
        at += BLOCK;
        for (at -= (uintptr_t)at % STRIDE;
             !IS_PAST_LIMIT && !has_stop_in_stride(at, stop_condition, pattern);)
            at += STRIDE;
        at -= BLOCK;
    }
}

uint32_t pexe_strlen(const uint8_t *string)
{
    return (uint32_t)find_stop(string, END, broadcast_byte(0), 0);
}

const uint8_t *pexe_strchrnul(const uint8_t *string, uint32_t pattern)
{
    return string + find_stop(string, END | BYTE, broadcast_byte(pattern), 0);
}

const uint8_t *pexe_memchr(const uint8_t *bytes, uint32_t pattern, uint32_t size)
{
    if (UNLIKELY(!size))
        return nullptr;
    uint64_t offset = find_stop(bytes, BYTE, broadcast_byte(pattern), size);
    return offset < size ? bytes + offset : nullptr;
}

INLINE int get_byte_difference(const uint8_t *a, const uint8_t *b, size_t offset)
{
    return a[offset] - b[offset];
}

INLINE block get_string_stop_bytes(const uint8_t *a, const uint8_t *b, size_t offset)
{
    return mark_string_stops(load_block(a + offset), load_block(b + offset));
}

INLINE bool has_string_stop_in_stride(const uint8_t *a, const uint8_t *b)
{
    block all = get_string_stop_bytes(a, b, 0);
#pragma clang loop unroll(full)
    for (size_t i = BLOCK; i < STRIDE; i += BLOCK)
        all = merge_zero_bytes(all, get_string_stop_bytes(a, b, i));
    return get_zero_mask(all);
}

static __attribute__((noinline)) int compare_long_strings(const uint8_t *a, const uint8_t *b)
{
    for (size_t at = 0;;) {
        size_t a_offset = (uintptr_t)(a + at) % 4096, b_offset = (uintptr_t)(b + at) % 4096;
        size_t page_end = at + 4096 - (a_offset > b_offset ? a_offset : b_offset);
        while (at + STRIDE <= page_end && !has_string_stop_in_stride(a + at, b + at))
            at += STRIDE;
        for (; at + BLOCK <= page_end; at += BLOCK) {
            mask found = get_zero_mask(get_string_stop_bytes(a, b, at));
            if (found)
                return get_byte_difference(a, b, at + get_first_byte_index(found));
        }
        if (page_end >= BLOCK) { /* The page's last block overlaps bytes known to be equal. */
            mask found = get_zero_mask(get_string_stop_bytes(a, b, page_end - BLOCK));
            if (found)
                return get_byte_difference(a, b, page_end - BLOCK + get_first_byte_index(found));
            at = page_end;
        }
        for (; at < page_end; at++)
            if (a[at] != b[at] || !a[at])
                return get_byte_difference(a, b, at);
    }
}

int pexe_strcmp(const uint8_t *a, const uint8_t *b)
{
    if (LIKELY(!may_cross_page(a, STRIDE)) && LIKELY(!may_cross_page(b, STRIDE))) {
#pragma clang loop unroll(full)
        for (size_t at = 0; at < STRIDE; at += BLOCK) {
            mask found = get_zero_mask(get_string_stop_bytes(a, b, at));
            if (LIKELY(found))
                return get_byte_difference(a, b, at + get_first_byte_index(found));
        }
        a += STRIDE;
        b += STRIDE;
    }
    return compare_long_strings(a, b);
}

INLINE mask get_difference_mask(const uint8_t *a, const uint8_t *b, size_t offset)
{
    return get_equal_mask(load_block(a + offset), load_block(b + offset)) ^ FULL_MASK;
}

INLINE bool stride_differs(const uint8_t *a, const uint8_t *b)
{
    block all = load_block(a) ^ load_block(b);
#pragma clang loop unroll(full)
    for (size_t i = BLOCK; i < STRIDE; i += BLOCK)
        all |= load_block(a + i) ^ load_block(b + i);
    return get_zero_mask(all) != FULL_MASK;
}

int pexe_memcmp(const uint8_t *a, const uint8_t *b, uint32_t size)
{
    mask found;
    if (LIKELY(size <= BLOCK)) {
        if (UNLIKELY(!size || may_cross_page(a, BLOCK) || may_cross_page(b, BLOCK))) {
#pragma clang loop unroll(disable) vectorize(disable)
            for (size_t i = 0; i < size; i++)
                if (a[i] != b[i])
                    return get_byte_difference(a, b, i);
            return 0;
        }
        found = get_difference_mask(a, b, 0) & FULL_MASK >> (BLOCK - size) * MASK_BITS;
        return found ? get_byte_difference(a, b, get_first_byte_index(found)) : 0;
    }

    found = get_difference_mask(a, b, 0);
    if (found)
        return get_byte_difference(a, b, get_first_byte_index(found));
    size_t at = BLOCK, last = size - BLOCK;
    while (size - at >= STRIDE && !stride_differs(a + at, b + at))
        at += STRIDE;
    for (; at < last; at += BLOCK) {
        found = get_difference_mask(a, b, at);
        if (found)
            return get_byte_difference(a, b, at + get_first_byte_index(found));
    }
    found = get_difference_mask(a, b, last);
    return found ? get_byte_difference(a, b, last + get_first_byte_index(found)) : 0;
}

/* The names that code generators call. */
__asm__(".globl memcmp, bcmp\n"
        ".set memcmp, pexe_memcmp\n"
        ".set bcmp, pexe_memcmp");
