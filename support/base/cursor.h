/* Reading and writing little-endian and LEB128 integers. */
#pragma once

#include "support/base/bytes.h"

/* Reading past the end returns zeros and sets `has_failed`. */
struct cursor {
    uint8_t *at, *end;
    bool has_failed;
};

struct cursor make_cursor(struct bytes bytes, uint64_t offset);
struct bytes read_bytes(struct cursor *cursor, uint64_t size);
uint64_t read_fixed(struct cursor *cursor, unsigned size);
uint64_t read_uleb128(struct cursor *cursor);
int64_t read_sleb128(struct cursor *cursor);

/* These append to an stb_ds array. */
void write_bytes(uint8_t **output, struct bytes bytes);
void write_fixed(uint8_t **output, uint64_t value, unsigned size);
void write_uleb128(uint8_t **output, uint64_t value);
void write_sleb128(uint8_t **output, int64_t value);
