#include "translate/builtin/x86_64/encode.h"

#include <elf.h>
#include <string.h>

enum { MAX_INSTRUCTION_SIZE = 16, SHORT_BRANCH_SIZE = 2 };
enum rex_bit : uint8_t { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8, REX = 0x40 };

static const struct x86_encoding encodings[X86_OPCODE_END] = {
    [X86_ADD_OR_LEA] = {.name = "ADD_OR_LEA"},
    [X86_SELECT] = {.name = "SELECT", .properties = CONDITIONAL},
    [X86_FLOAT_SELECT] = {.name = "FLOAT_SELECT", .properties = CONDITIONAL},
    [X86_LOAD_TABLE_ENTRY] = {.name = "LOAD_TABLE_ENTRY"},
#define ENCODING(name, ...) [X86_##name] = {#name, __VA_ARGS__},
#include "translate/builtin/x86_64/instructions.def"
#undef ENCODING
};

const struct x86_encoding *get_x86_encoding(enum x86_opcode opcode)
{
    return &encodings[opcode];
}

struct encoder {
    struct code_buffer *buffer;
    uint8_t bytes[MAX_INSTRUCTION_SIZE];
    unsigned size;
};

static void write_byte(struct encoder *encoder, unsigned byte)
{
    encoder->bytes[encoder->size++] = (uint8_t)byte;
}

static bool is_short(struct x86_value value)
{
    return !value.has_symbol && value.value == (int8_t)value.value;
}

static void write_value(struct encoder *encoder, struct x86_value value, unsigned size,
                        uint32_t relocation)
{
    if (value.has_symbol)
        add_relocation(encoder->buffer,
                       (struct code_relocation){get_raw_offset(encoder->buffer) + encoder->size,
                                                relocation, value.symbol, value.value});
    for (unsigned i = 0; i < size; i++)
        write_byte(encoder, value.has_symbol ? 0 : (uint32_t)value.value >> 8 * i);
}

static void write_modrm(struct encoder *encoder, unsigned field, struct x86_rm rm,
                        unsigned immediate_size)
{
    enum { DISPLACEMENT_8 = 0x40, DISPLACEMENT_32 = 0x80, DIRECT = 0xC0, HAS_SIB = 4, NO_BASE = 5 };
    unsigned modrm = (field & 7) << 3;
    bool has_base = rm.base != NO_REGISTER, has_index = rm.index != NO_REGISTER;
    if (!rm.is_memory) {
        write_byte(encoder, DIRECT | modrm | (rm.base & 7));
        return;
    }
    if (!has_base && !has_index && rm.displacement.has_symbol) {
        write_byte(encoder, modrm | NO_BASE);
        rm.displacement.value -= (int32_t)(4 + immediate_size);
        write_value(encoder, rm.displacement, 4, R_X86_64_PC32);
        return;
    }
    unsigned size =
        !has_base || !is_short(rm.displacement) ? 4 : rm.displacement.value || (rm.base & 7) == RBP;
    if (has_base && size)
        modrm |= size == 1 ? DISPLACEMENT_8 : DISPLACEMENT_32;
    if (has_base && !has_index && (rm.base & 7) != RSP) {
        write_byte(encoder, modrm | (rm.base & 7));
    } else {
        write_byte(encoder, modrm | HAS_SIB);
        write_byte(encoder,
                   rm.shift << 6 | (has_index ? rm.index & 7 : RSP) << 3
                       | (has_base ? rm.base & 7 : NO_BASE));
    }
    write_value(encoder, rm.displacement, size, R_X86_64_32S);
}

static unsigned get_prefix(const struct x86_encoding *encoding, enum ir_type type)
{
    if (encoding->prefix != BY_TYPE)
        return encoding->prefix;
    return type == IR_F32 ? 0xF3 : type == IR_F64 ? 0xF2 : type == IR_F64X2 ? 0x66 : 0;
}

static void write_vex(struct encoder *encoder, unsigned prefix, uint32_t opcode, unsigned rex,
                      physical_register operand)
{
    unsigned map = opcode >> 8 == 0x0F ? 1 : opcode >> 8 == 0x0F38 ? 2 : 3;
    unsigned implied_prefix = !prefix ? 0 : prefix == 0x66 ? 1 : prefix == 0xF3 ? 2 : 3;
    unsigned last = (~operand & 15U) << 3 | implied_prefix;
    if (map == 1 && !(rex & (REX_W | REX_X | REX_B))) {
        write_byte(encoder, 0xC5);
        write_byte(encoder, (rex & REX_R ? 0 : 0x80) | last);
        return;
    }
    write_byte(encoder, 0xC4);
    write_byte(encoder, (~rex & 7) << 5 | map);
    write_byte(encoder, (rex & REX_W ? 0x80 : 0) | last);
}

/* Without a REX prefix, the numbers of spl to dil stand for ah to bh. */
static unsigned get_rex(const struct x86_instruction *instruction, unsigned field)
{
    const struct x86_encoding *encoding = &encodings[instruction->opcode];
    const struct x86_rm *rm = &instruction->rm;
    unsigned rex = (instruction->size == 8 ? REX_W : 0) | (field & 8 ? REX_R : 0)
        | (rm->base != NO_REGISTER && rm->base & 8 ? REX_B : 0)
        | (rm->is_memory && rm->index != NO_REGISTER && rm->index & 8 ? REX_X : 0);
    bool is_byte = instruction->size == 1;
    bool needs_prefix = (is_byte && encoding->field == REG && field >= RSP)
        || ((is_byte || encoding->properties & BYTE_RM) && !rm->is_memory && rm->base >= RSP);
    return rex || needs_prefix ? rex | REX : 0;
}

void encode_x86(struct code_buffer *buffer, const struct x86_instruction *instruction)
{
    const struct x86_encoding *encoding = &encodings[instruction->opcode];
    enum x86_property properties = encoding->properties;
    uint32_t opcode = encoding->opcode + (properties & CONDITIONAL ? instruction->condition : 0);
    unsigned size = instruction->size, immediate_size = !!(properties & IMMEDIATE_8);
    unsigned field = encoding->field < REG ? encoding->field : instruction->reg;
    bool has_modrm = encoding->field != IN_OPCODE;
    if (properties & IMMEDIATE)
        immediate_size = size < 4 ? size : 4;
    if (properties & HAS_SHORT_IMMEDIATE && size > 1 && is_short(instruction->immediate)) {
        opcode |= 2;
        immediate_size = 1;
    } else if ((opcode == 0x81 || instruction->opcode == X86_TEST_IMMEDIATE)
               && !instruction->rm.is_memory && instruction->rm.base == RAX) {
        opcode = opcode == 0x81 ? 8 * field + 5 : 0xA9; /* The forms for the accumulator. */
        has_modrm = false;
    } else if (opcode == 0xC1 && instruction->immediate.value == 1) {
        opcode = 0xD1;
        immediate_size = 0;
    }
    if (size == 1 && properties & HAS_BYTE_FORM)
        opcode &= ~1U;

    struct encoder encoder;
    encoder.buffer = buffer;
    encoder.size = 0;
    unsigned prefix = get_prefix(encoding, instruction->type), rex = get_rex(instruction, field);
    if (instruction->rm.must_wrap)
        write_byte(&encoder, 0x67);
    if (properties & VEX_ONLY || (properties & SSE && uses_vex(buffer->target))) {
        write_vex(&encoder, prefix, opcode, rex, instruction->vex_operand);
    } else {
        const unsigned leading[] = {size == 2 ? 0x66 : 0, prefix, rex, opcode >> 16, opcode >> 8};
        for (size_t i = 0; i < sizeof leading / sizeof *leading; i++)
            if (leading[i])
                write_byte(&encoder, leading[i]);
    }
    write_byte(&encoder, opcode + (encoding->field == IN_OPCODE ? instruction->rm.base & 7 : 0));
    if (has_modrm)
        write_modrm(&encoder, field, instruction->rm, immediate_size);
    if (immediate_size)
        write_value(&encoder, instruction->immediate, immediate_size, R_X86_64_32S);
    append_bytes(buffer, encoder.bytes, encoder.size);
}

/* A branch's kind is its condition. */
unsigned get_x86_branch_size(const struct branch_fragment *branch, int32_t distance)
{
    int32_t displacement = distance - SHORT_BRANCH_SIZE;
    if (displacement == (int8_t)displacement)
        return SHORT_BRANCH_SIZE;
    return branch->kind == CC_ALWAYS ? 5 : 6;
}

void encode_x86_branch(uint8_t *output, const struct branch_fragment *branch, int32_t distance)
{
    uint32_t displacement = (uint32_t)distance - branch->size;
    const uint8_t *end = output + branch->size;
    bool is_short_form = branch->size == SHORT_BRANCH_SIZE;
    if (branch->kind == CC_ALWAYS) {
        *output++ = is_short_form ? 0xEB : 0xE9;
    } else if (is_short_form) {
        *output++ = 0x70 + branch->kind;
    } else {
        *output++ = 0x0F;
        *output++ = 0x80 + branch->kind;
    }
    for (; output < end; displacement >>= 8)
        *output++ = (uint8_t)displacement;
}

void encode_x86_padding(uint8_t *output, unsigned size)
{
    enum { LONGEST = 8 };
    static const uint8_t no_operations[LONGEST][LONGEST] = {
        {0x90},
        {0x66, 0x90},
        {0x0F, 0x1F, 0x00},
        {0x0F, 0x1F, 0x40},
        {0x0F, 0x1F, 0x44},
        {0x66, 0x0F, 0x1F, 0x44},
        {0x0F, 0x1F, 0x80},
        {0x0F, 0x1F, 0x84},
    };
    for (unsigned length; size; size -= length, output += length) {
        length = size < LONGEST ? size : LONGEST;
        memcpy(output, no_operations[length - 1], length);
    }
}
