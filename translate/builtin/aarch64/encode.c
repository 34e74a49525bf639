#include "translate/builtin/aarch64/encode.h"

#include <string.h>

enum {
    VECTOR_REGISTER_BIT = 1 << 26,
    LOAD_BIT = 1 << 22,
    SCALED_OFFSET_BIT = 1 << 24,
    MAX_IMMEDIATE = 0xFFF,
};

static const struct a64_encoding encodings[] = {
#define INSTRUCTION(name, bits, types, syntax) {#name, bits, types},
#include "translate/builtin/aarch64/instructions.def"
#undef INSTRUCTION
};

const struct a64_encoding *get_a64_encoding(enum a64_opcode opcode)
{
    return &encodings[opcode - FIRST_TARGET_OPCODE];
}

static uint32_t encode_size(enum a64_opcode opcode, enum ir_type type)
{
    if (get_a64_encoding(opcode)->types == UNSIZED || type == IR_I32)
        return 0;
    if (type == IR_I64)
        return 1U << 31 | (uint32_t)(opcode >= A64_SBFM && opcode <= A64_EXTR) << 22;
    unsigned size_log2 = get_bit_width(get_lane_size(type)) - 1;
    return (INTEGER_LANES >> type & 1 ? size_log2 : size_log2 - 2) << 22;
}

uint32_t encode_a64(struct a64_instruction instruction)
{
    static const uint8_t shifts[FIELD_COUNT] = {0, 5, 16, 10};
    uint32_t word = get_a64_encoding(instruction.opcode)->bits | instruction.immediate
        | encode_size(instruction.opcode, instruction.type);
    for (unsigned i = 0; i < FIELD_COUNT; i++)
        word |= (uint32_t)(instruction.registers[i] % V0) << shifts[i];
    return word;
}

bool encode_a64_arithmetic_immediate(int64_t value, uint32_t *bits)
{
    bool is_shifted = value > MAX_IMMEDIATE;
    *bits = is_shifted ? 1U << 22 | (uint32_t)(value >> 12) << 10 : (uint32_t)value << 10;
    return !(value & ~(is_shifted ? MAX_IMMEDIATE << 12 : MAX_IMMEDIATE));
}

/* The value must repeat an element of 2 to 64 bits that is a rotated run of ones. */
bool encode_a64_logical_immediate(enum ir_type type, int64_t value, uint32_t *bits)
{
    uint64_t pattern = type == IR_I32 ? (uint32_t)value * UINT64_C(0x100000001) : (uint64_t)value;
    uint64_t run_starts = pattern & ~(pattern << 1 | pattern >> 63);
    unsigned run_count = (unsigned)__builtin_popcountll(run_starts);
    if (!is_power_of_two(run_count))
        return false;
    unsigned size = 64 / run_count;
    if (size < 64 && pattern != (pattern << size | pattern >> (64 - size)))
        return false;
    unsigned length = (unsigned)__builtin_popcountll(pattern) / run_count;
    unsigned rotation = -(unsigned)__builtin_ctzll(run_starts) & (size - 1);
    *bits = (uint32_t)(size == 64) << 22 | rotation << 16 | ((-2 * size | (length - 1)) & 63) << 10;
    return true;
}

/* It has a sign, an exponent from -3 to 4, and four bits of fraction. */
bool encode_a64_float_immediate(enum ir_type type, int64_t value, uint32_t *bits)
{
    unsigned fraction_bits = type == IR_F32 ? 23 : 52, bias = type == IR_F32 ? 127 : 1023;
    unsigned exponent = ((unsigned)(value >> fraction_bits) & (2 * bias + 1)) - (bias - 3);
    unsigned fraction = (unsigned)(value >> (fraction_bits - 4)) & 15;
    *bits = ((unsigned)(value < 0) << 7 | (exponent ^ 4) << 4 | fraction) << 13;
    return exponent < 8 && !((uint64_t)value & get_low_mask(fraction_bits - 4));
}

enum a64_opcode get_a64_access_opcode(bool is_store, enum ir_type type, unsigned size)
{
    enum a64_opcode first = is_store ? A64_STRB : A64_LDRB;
    return (enum a64_opcode)(first + get_bit_width(size) - 1
                             + (is_integer_type(type) ? 0 : A64_LDR_S - A64_LDR_W));
}

unsigned get_a64_access_size_log2(enum a64_opcode opcode)
{
    return opcode == A64_LDR_Q || opcode == A64_STR_Q
        ? 4
        : get_a64_encoding(opcode)->bits >> ACCESS_SIZE_SHIFT;
}

static bool is_scaled_offset(enum a64_opcode opcode, int64_t offset)
{
    return !(offset & ~((int64_t)MAX_IMMEDIATE << get_a64_access_size_log2(opcode)));
}

bool is_a64_access_offset(enum a64_opcode opcode, int64_t offset)
{
    return is_scaled_offset(opcode, offset) || (offset >= -256 && offset < 256);
}

uint32_t encode_a64_access(enum a64_opcode opcode, physical_register reg, physical_register base,
                           int32_t offset)
{
    uint32_t word = encode_a64((struct a64_instruction){opcode, IR_VOID, {reg, base}, 0});
    if (is_scaled_offset(opcode, offset))
        return word | (uint32_t)offset >> get_a64_access_size_log2(opcode) << 10;
    return (word ^ SCALED_OFFSET_BIT) | ((uint32_t)offset & 0x1FF) << 12;
}

uint32_t encode_a64_indexed_access(enum a64_opcode opcode, physical_register reg,
                                   physical_register base, physical_register index, bool is_scaled)
{
    constexpr uint32_t REGISTER_OFFSET_BITS = 0x00200800;
    uint32_t bits =
        REGISTER_OFFSET_BITS | encode_extended_operand(EXTEND_UXTW, 0) | (uint32_t)is_scaled << 12;
    return encode_a64((struct a64_instruction){opcode, IR_VOID, {reg, base, index}, bits})
        ^ SCALED_OFFSET_BIT;
}

uint32_t encode_a64_pair_access(enum a64_opcode opcode, const physical_register registers[2],
                                physical_register base, int32_t offset, enum pair_indexing indexing)
{
    unsigned size_log2 = get_a64_access_size_log2(opcode);
    uint32_t bits = get_a64_encoding(opcode)->bits & (VECTOR_REGISTER_BIT | LOAD_BIT);
    bits |= (size_log2 - 2) << (bits & VECTOR_REGISTER_BIT ? 30 : 31)
        | ((uint32_t)(offset >> size_log2) & 0x7F) << 15;
    return encode_a64((struct a64_instruction){
               A64_STP, IR_VOID, {registers[0], base, 0, registers[1]}, bits})
        ^ (uint32_t)(PAIR_OFFSET ^ indexing) << 23;
}

/* `kind` is the width of the offset field, and `words` are the branch and its inverse. */
enum { JUMP_WIDTH = 26, CONDITIONAL_WIDTH = 19, BIT_TEST_WIDTH = 14 };

struct branch_fragment make_a64_branch(struct a64_instruction branch, bool is_inverted,
                                       code_label label)
{
    struct branch_fragment fragment = {.label = label};
    fragment.kind = branch.opcode == A64_B ? JUMP_WIDTH
        : branch.opcode == A64_TBZ         ? BIT_TEST_WIDTH
                                           : CONDITIONAL_WIDTH;
    fragment.words[is_inverted] = encode_a64(branch);
    fragment.words[!is_inverted] =
        encode_a64(branch) ^ (branch.opcode == A64_B_CONDITION ? 1 : 1 << 24);
    return fragment;
}

unsigned get_a64_branch_size(const struct branch_fragment *branch, int32_t distance)
{
    int32_t range = INSTRUCTION_SIZE << (branch->kind - 1);
    bool is_in_range = branch->kind == JUMP_WIDTH || (distance >= -range && distance < range);
    return is_in_range ? INSTRUCTION_SIZE : 2 * INSTRUCTION_SIZE;
}

static void write_branch(uint8_t *output, uint32_t word, unsigned width, int32_t distance)
{
    word |= ((uint32_t)(distance / INSTRUCTION_SIZE) & (uint32_t)get_low_mask(width))
        << (width == JUMP_WIDTH ? 0 : 5);
    memcpy(output, &word, sizeof word);
}

/* A branch past its range becomes the inverse branch over a jump. */
void encode_a64_branch(uint8_t *output, const struct branch_fragment *branch, int32_t distance)
{
    if (branch->size == INSTRUCTION_SIZE) {
        write_branch(output, branch->words[0], branch->kind, distance);
        return;
    }
    write_branch(output, branch->words[1], branch->kind, branch->size);
    write_branch(output + INSTRUCTION_SIZE, get_a64_encoding(A64_B)->bits, JUMP_WIDTH,
                 distance - INSTRUCTION_SIZE);
}
