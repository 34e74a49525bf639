#include "abi/coding/coder.h"

#include "support/base/containers.h"

bool require_bytes(struct coder *coder, enum stream stream, size_t count)
{
    const struct span *input = &coder->input[stream];
    return !has_failed(coder)
        && ((size_t)(input->end - input->at) >= count
            || reject(coder->error, "stream.end", "stream %d is truncated", stream));
}

void write_stream_byte(struct coder *coder, enum stream stream, uint8_t byte)
{
    arrput(coder->output[stream], byte);
}

uint64_t code_leb128(struct coder *coder, enum stream stream, uint64_t value)
{
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 64; shift += 7, value >>= 7) {
        uint8_t byte = code_byte(coder, stream, (value & 0x7f) | (value > 0x7f ? 0x80 : 0));
        if (shift == 63 && byte > 1)
            break;
        result |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return result;
    }
    return reject(coder->error, "stream.number", "a number has more than 64 bits");
}

int64_t code_signed(struct coder *coder, enum stream stream, int64_t value)
{
    uint64_t zigzag = code_unsigned(coder, stream, (uint64_t)value << 1 ^ -(uint64_t)(value < 0));
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

uint32_t code_count(struct coder *coder, enum stream stream, uint32_t count)
{
    count = code_bounded(coder, STREAM_COUNTS, count, MAX_OPERANDS, "a list's length");
    return !coder->is_reading || require_bytes(coder, stream, count) ? count : 0;
}

uint8_t *code_bytes(struct coder *coder, enum stream stream, uint8_t *array, size_t count)
{
    if (count && !coder->is_reading) {
        memcpy(arraddnptr(coder->output[stream], count), array, count);
    } else if (count && require_bytes(coder, stream, count)) {
        memcpy(arraddnptr(array, count), coder->input[stream].at, count);
        coder->input[stream].at += count;
    }
    return array;
}

void check_type_code(struct coder *coder, uint32_t value)
{
    if (value % SCALAR_CODE_COUNT >= SCALAR_COUNT)
        reject(coder->error, "type.known", "scalar type %u does not exist",
               value % SCALAR_CODE_COUNT);
}

struct type code_type(struct coder *coder, enum stream stream, struct type type)
{
    uint32_t value = code_bounded(coder, stream, encode_type(type), MAX_TYPE_CODE, "a type code");
    check_type_code(coder, value);
    return decode_type(has_failed(coder) ? 0 : value);
}

static uint32_t code_index(struct coder *coder, enum stream stream, uint32_t index, uint32_t *next)
{
    uint32_t code = code_uint32(coder, stream, index == *next ? 0 : index + 1);
    index = code ? code - 1 : *next;
    if (index >= *next)
        *next = index + 1;
    return index;
}

uint32_t code_function_index(struct coder *coder, enum stream stream, uint32_t index)
{
    return code_index(coder, stream, index, &coder->frontier.function);
}

struct operand code_address(struct coder *coder, enum stream stream, struct operand address,
                            bool has_addend)
{
    struct frontier *frontier = &coder->frontier;
    address.index =
        code_index(coder, stream, address.index,
                   address.kind == OPERAND_VARIABLE ? &frontier->variable : &frontier->function);
    if (has_addend)
        address.addend = code_signed(coder, stream, address.addend);
    return address;
}
