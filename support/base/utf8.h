/* UTF-8 decoding, independent of the locale. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Decodes the first character of `string`, where `size` > 0, and returns its length in bytes.
 * Returns 0 for a truncated or overlong sequence, a surrogate, or a value above U+10FFFF. */
[[nodiscard]] size_t decode_utf8(const char *string, size_t size, uint32_t *code_point);

/* C0, DEL and C1. */
static inline bool is_control_character(uint32_t code_point)
{
    return code_point < ' ' || (code_point >= 0x7f && code_point < 0xa0);
}
