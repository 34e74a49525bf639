/* The byte streams of a module. The format is described once, by functions named code_FIELD that
 * work in both directions. When writing, they append their argument to a stream and return it. When
 * reading, they ignore the argument and return the decoded value. */
#pragma once

#include <stddef.h>

#include "abi/limits.h"
#include "abi/module.h"
#include "abi/validation_error.h"

/* Fields of one kind share a stream, which improves compression. */
enum stream {
    /* Each group has its own range of these streams. */
    STREAM_FORM,
    STREAM_RARE_FORM,
    STREAM_COUNTS,
    STREAM_VALUE,
    STREAM_OPERAND,
    STREAM_PHI_TYPE,
    STREAM_BLOCK,
    STREAM_INTEGER,
    STREAM_OFFSET,
    STREAM_CALLEE,
    STREAM_ADDRESS,
    STREAM_FLOAT,
    GROUP_STREAMS,

    STREAM_DECLARATIONS = GROUP_STREAMS,
    STREAM_FORM_TABLE,
    STREAM_VARIABLES,
    STREAM_DATA,
    STREAM_TEXT,
    STREAMS,
};

struct span {
    const uint8_t *at, *end;
};

/* Functions and variables are numbered in the order of their first use, so the next unused index
 * has the shortest code. */
struct frontier {
    uint32_t function, variable;
};

struct coder {
    bool is_reading;
    struct span input[STREAMS]; /* Empty when writing. */
    uint8_t *output[STREAMS];
    struct frontier frontier;
    struct validation_error *error; /* After an error, every read returns 0. */
};

enum { SCALAR_CODE_COUNT = 16, MAX_TYPE_CODE = (MAX_LANES + 1) * SCALAR_CODE_COUNT - 1 };

static inline uint32_t encode_type(struct type type)
{
    return type.scalar + (uint32_t)type.lanes * SCALAR_CODE_COUNT;
}

static inline struct type decode_type(uint32_t value)
{
    return (struct type){value % SCALAR_CODE_COUNT, (uint16_t)(value / SCALAR_CODE_COUNT)};
}

static inline bool has_failed(const struct coder *coder)
{
    return coder->error->rule;
}

/* Rejects the input if `stream` has fewer than `count` bytes left. */
bool require_bytes(struct coder *coder, enum stream stream, size_t count);
void write_stream_byte(struct coder *coder, enum stream stream, uint8_t byte);

static inline bool can_read_byte(const struct coder *coder, enum stream stream)
{
    return coder->input[stream].at != coder->input[stream].end && !has_failed(coder);
}

static inline uint8_t code_byte(struct coder *coder, enum stream stream, uint8_t byte)
{
    if (can_read_byte(coder, stream))
        return *coder->input[stream].at++;
    if (coder->is_reading) {
        require_bytes(coder, stream, 1);
        return 0;
    }
    write_stream_byte(coder, stream, byte);
    return byte;
}

uint64_t code_leb128(struct coder *coder, enum stream stream, uint64_t value);

/* code_leb128, with an inline path for reading a one-byte value. */
static inline uint64_t code_unsigned(struct coder *coder, enum stream stream, uint64_t value)
{
    return can_read_byte(coder, stream) && *coder->input[stream].at < 0x80
        ? *coder->input[stream].at++
        : code_leb128(coder, stream, value);
}

int64_t code_signed(struct coder *coder, enum stream stream, int64_t value);

/* Rejects a value above `limit`. */
static inline uint32_t code_bounded(struct coder *coder, enum stream stream, size_t value,
                                    size_t limit, const char *field_name)
{
    uint64_t result = code_unsigned(coder, stream, value);
    if (result > limit)
        return reject(coder->error, "stream.limit", "%s is %llu; the limit is %zu", field_name,
                      (unsigned long long)result, limit);
    return (uint32_t)result;
}

static inline uint32_t code_uint32(struct coder *coder, enum stream stream, uint32_t value)
{
    return code_bounded(coder, stream, value, UINT32_MAX, "a 32-bit field");
}

/* A list length. Each element uses at least one byte of `stream`, which bounds the allocation. */
uint32_t code_count(struct coder *coder, enum stream stream, uint32_t count);
/* The array must be empty when reading. */
uint8_t *code_bytes(struct coder *coder, enum stream stream, uint8_t *array, size_t count);
void check_type_code(struct coder *coder, uint32_t value);
struct type code_type(struct coder *coder, enum stream stream, struct type type);
uint32_t code_function_index(struct coder *coder, enum stream stream, uint32_t index);
/* A variable, function or label operand. `address.kind` must be set, also when reading. */
struct operand code_address(struct coder *coder, enum stream stream, struct operand address,
                            bool has_addend);

/* Element `index` of an array that grows, one zeroed element at a time, as it is read. */
#define CODED_ELEMENT(coder, array, index)                                                         \
    ((coder)->is_reading ? (void)memset(arraddnptr(array, 1), 0, sizeof *(array)) : (void)0,       \
     &(array)[index])
