#include "support/base/cursor.h"

#include "support/base/containers.h"

enum { DIGIT_BITS = 7, DIGIT_MASK = 0x7f, CONTINUATION_BIT = 0x80, SIGN_BIT = 0x40 };

struct cursor make_cursor(struct bytes bytes, uint64_t offset)
{
    struct cursor cursor = {.at = bytes.data, .end = bytes.data + bytes.size};
    read_bytes(&cursor, offset);
    return cursor;
}

struct bytes read_bytes(struct cursor *cursor, uint64_t size)
{
    if (size > (size_t)(cursor->end - cursor->at)) {
        *cursor = (struct cursor){cursor->end, cursor->end, true};
        size = 0;
    }
    cursor->at += size;
    return (struct bytes){cursor->at - size, (size_t)size};
}

uint64_t read_fixed(struct cursor *cursor, unsigned size)
{
    struct bytes bytes = read_bytes(cursor, size);
    uint64_t value = 0;
    while (bytes.size)
        value = value << 8 | bytes.data[--bytes.size];
    return value;
}

static uint64_t read_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0, digit;
    unsigned shift = 0;
    do {
        digit = read_fixed(cursor, 1);
        if (shift < 64) {
            value |= (digit & DIGIT_MASK) << shift;
            shift += DIGIT_BITS;
        }
    } while (digit & CONTINUATION_BIT);
    return is_signed && digit & SIGN_BIT && shift < 64 ? value | UINT64_MAX << shift : value;
}

uint64_t read_uleb128(struct cursor *cursor)
{
    return read_leb128(cursor, false);
}

int64_t read_sleb128(struct cursor *cursor)
{
    return (int64_t)read_leb128(cursor, true);
}

void write_bytes(uint8_t **output, struct bytes bytes)
{
    if (bytes.size)
        memcpy(arraddnptr(*output, bytes.size), bytes.data, bytes.size);
}

void write_fixed(uint8_t **output, uint64_t value, unsigned size)
{
    for (; size--; value >>= 8)
        arrput(*output, (uint8_t)value);
}

void write_uleb128(uint8_t **output, uint64_t value)
{
    for (; value > DIGIT_MASK; value >>= DIGIT_BITS)
        arrput(*output, (uint8_t)(value | CONTINUATION_BIT));
    arrput(*output, (uint8_t)value);
}

void write_sleb128(uint8_t **output, int64_t value)
{
    for (; value < -SIGN_BIT || value >= SIGN_BIT; value >>= DIGIT_BITS)
        arrput(*output, (uint8_t)(value | CONTINUATION_BIT));
    arrput(*output, (uint8_t)(value & DIGIT_MASK));
}
