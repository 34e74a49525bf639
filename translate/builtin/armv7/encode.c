#include "translate/builtin/armv7/encode.h"

enum : uint32_t {
    DOUBLE_PRECISION = 1 << 8,
    HALF_IMMEDIATE = 1 << 22,
    ADDS_OFFSET = 1 << 23,
    WORD_INDEX = 1 << 25
};

static const struct arm_encoding encodings[] = {
    {},
#define INSTRUCTION(name, bits, format, ...) {#name, bits, FORMAT_##format, {__VA_ARGS__}},
#include "translate/builtin/armv7/instructions.def"
#undef INSTRUCTION
};

const struct arm_encoding *get_arm_encoding(enum arm_opcode opcode)
{
    return &encodings[opcode - ARM_NO_OPCODE];
}

/* Double register N and single register 2N have the same encoding. */
uint32_t encode_arm(struct arm_instruction instruction, enum arm_condition condition)
{
    const struct arm_encoding *encoding = get_arm_encoding(instruction.opcode);
    uint32_t word = (uint32_t)condition << 28 | encoding->bits | instruction.bits;
    for (unsigned i = 0; i < MAX_ARM_FIELDS; i++)
        word |= (uint32_t)(instruction.registers[i] % D0) << encoding->fields[i];
    bool is_vfp = encoding->format == FORMAT_VFP || encoding->format == FORMAT_VFP_ACCESS;
    return is_vfp && instruction.type == IR_F64 ? word | DOUBLE_PRECISION : word;
}

uint32_t encode_arm_immediate(uint32_t value)
{
    for (uint32_t rotation = 0; rotation < 16; rotation++, value = value << 2 | value >> 30)
        if (value <= UINT8_MAX)
            return ARM_IMMEDIATE | rotation << 8 | value;
    return 0;
}

uint32_t encode_arm_halfword(uint32_t value)
{
    return (value & 0xF000) << 4 | (value & 0xFFF);
}

/* The form has a sign, an exponent from -3 to 4, and 4 bits of fraction. */
bool encode_vfp_immediate(enum ir_type type, uint64_t value, uint32_t *bits)
{
    unsigned fraction_width = type == IR_F32 ? 23 : 52, sign_position = type == IR_F32 ? 31 : 63;
    int exponent = (int)((value & get_low_mask(sign_position)) >> fraction_width)
        - (type == IR_F32 ? 127 : 1023);
    uint32_t byte =
        (uint32_t)((value >> sign_position & 1) << 7 | (value >> (fraction_width - 4) & 0x7F));
    *bits = byte >> 4 << 16 | (byte & 0xF);
    return exponent >= -3 && exponent <= 4 && !(value & get_low_mask(fraction_width - 4));
}

uint32_t get_arm_offset_mask(enum arm_opcode opcode)
{
    enum arm_format format = get_arm_encoding(opcode)->format;
    return format == FORMAT_WORD_ACCESS ? 0xFFF : format == FORMAT_HALF_ACCESS ? 0xFF : 0x3FC;
}

uint32_t encode_arm_offset(enum arm_opcode opcode, int32_t offset)
{
    uint32_t magnitude = (uint32_t)(offset < 0 ? -offset : offset);
    uint32_t direction = offset < 0 ? 0 : ADDS_OFFSET;
    switch (get_arm_encoding(opcode)->format) {
    case FORMAT_WORD_ACCESS: return direction | magnitude;
    case FORMAT_HALF_ACCESS:
        return direction | HALF_IMMEDIATE | magnitude >> 4 << 8 | (magnitude & 0xF);
    default: return direction | magnitude / ARM_WORD_SIZE;
    }
}

uint32_t encode_arm_index(enum arm_opcode opcode, unsigned shift)
{
    if (get_arm_encoding(opcode)->format == FORMAT_HALF_ACCESS)
        return ADDS_OFFSET;
    return ADDS_OFFSET | WORD_INDEX | shift << SHIFT_COUNT_POSITION;
}

static void store_instruction(uint8_t *output, struct arm_instruction instruction,
                              enum arm_condition condition)
{
    uint32_t word = encode_arm(instruction, condition);
    for (unsigned i = 0; i < ARM_WORD_SIZE; i++)
        output[i] = (uint8_t)(word >> 8 * i);
}

unsigned get_arm_branch_size(const struct branch_fragment *, int32_t distance)
{
    enum { RANGE = 32 << 20 };
    bool is_near = distance >= ARM_PC_BIAS - RANGE && distance < ARM_PC_BIAS + RANGE;
    return (is_near ? 1 : 3) * ARM_WORD_SIZE;
}

/* `branch->kind` is the condition. */
void encode_arm_branch(uint8_t *output, const struct branch_fragment *branch, int32_t distance)
{
    unsigned last = branch->size - ARM_WORD_SIZE;
    uint32_t offset = (uint32_t)distance - last - ARM_PC_BIAS;
    if (!last) {
        store_instruction(output, (struct arm_instruction){ARM_B, .bits = offset >> 2 & 0xFFFFFF},
                          branch->kind);
        return;
    }
    store_instruction(output,
                      (struct arm_instruction){ARM_MOVW, {IP}, .bits = encode_arm_halfword(offset)},
                      ARM_ALWAYS);
    store_instruction(
        output + ARM_WORD_SIZE,
        (struct arm_instruction){ARM_MOVT, {IP}, .bits = encode_arm_halfword(offset >> 16)},
        ARM_ALWAYS);
    store_instruction(output + last, (struct arm_instruction){ARM_ADD, .registers = {PC, PC, IP}},
                      branch->kind);
}

void encode_arm_padding(uint8_t *output, unsigned size)
{
    for (unsigned offset = 0; offset < size; offset += ARM_WORD_SIZE)
        store_instruction(output + offset, (struct arm_instruction){.opcode = ARM_NOP}, ARM_ALWAYS);
}
