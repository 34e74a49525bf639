#include "translate/builtin/mips32/encode.h"

#include <elf.h>
#include <endian.h>
#include <string.h>

static const struct mips_encoding encodings[MIPS_OPCODE_END] = {
#define INSTRUCTION(name, mnemonic, operands, bits) [MIPS_##name] = {mnemonic, operands, bits},
#include "translate/builtin/mips32/instructions.def"
#undef INSTRUCTION
    [MIPS_SELECT] = {.mnemonic = "select"},
    [MIPS_MAKE_DOUBLE] = {.mnemonic = "make_double"},
    [MIPS_LOAD_TABLE_ENTRY] = {.mnemonic = "load_table_entry"},
    [MIPS_ATOMIC_SWAP] = {.mnemonic = "atomic_swap"},
    [MIPS_ATOMIC_ADD] = {.mnemonic = "atomic_add"},
    [MIPS_COMPARE_SWAP] = {.mnemonic = "compare_swap"},
};

const struct mips_encoding *get_mips_encoding(enum mips_opcode opcode)
{
    return &encodings[opcode];
}

uint32_t encode_mips(struct mips_instruction instruction)
{
    const struct mips_encoding *encoding = &encodings[instruction.opcode];
    const physical_register *reg = instruction.registers;
    uint32_t word = encoding->bits, immediate = (uint16_t)instruction.immediate;
    uint32_t position = immediate & 31, size = immediate >> 8;
    for (const char *operand = encoding->operands; *operand; operand++)
        switch (*operand) {
        case 's': word |= get_mips_number(*reg++) << 21; break;
        case 't':
        case 'k':
        case 'T': word |= get_mips_number(*reg++) << 16; break;
        case 'd':
        case 'S': word |= get_mips_number(*reg++) << 11; break;
        case 'D': word |= get_mips_number(*reg++) << 6; break;
        case 'c': word |= get_mips_number(*reg++) * (1 << 16 | 1 << 11); break;
        case 'm': word |= get_mips_number(*reg++) << 21 | immediate; break;
        case 'b':
        case 'i':
        case 'u': word |= immediate; break;
        case 'a': word |= position << 6; break;
        case 'x': word |= (size - 1) << 11 | position << 6; break;
        case 'n': word |= (position + size - 1) << 11 | position << 6; break;
        default: break;
        }
    return word;
}

/* A conditional branch reaches 128 KiB. Its long form is the opposite branch, a nop and a jump;
 * the opposite branch goes to the jump's delay slot, which thus runs in both cases. */
enum { SHORT_BRANCH_SIZE = 4, LONG_BRANCH_SIZE = 12 };

/* words[0] is the branch with no offset, and words[1] the opposite one if it is conditional. */
struct branch_fragment make_mips_branch(struct mips_instruction branch, code_label label)
{
    struct branch_fragment fragment = {.label = label, .words = {encode_mips(branch)}};
    branch.opcode = invert_mips_opcode(branch.opcode, true);
    if (fragment.words[0] != encodings[MIPS_BEQ].bits)
        fragment.words[1] = encode_mips(branch);
    return fragment;
}

static int32_t get_branch_offset(int32_t distance)
{
    return distance / 4 - 1;
}

static bool needs_jump(const struct branch_fragment *branch, int32_t distance)
{
    return branch->size == LONG_BRANCH_SIZE || !is_signed_16(get_branch_offset(distance));
}

unsigned get_mips_branch_size(const struct branch_fragment *branch, int32_t distance)
{
    return branch->words[1] && needs_jump(branch, distance) ? LONG_BRANCH_SIZE : SHORT_BRANCH_SIZE;
}

void encode_mips_branch(uint8_t *output, const struct branch_fragment *branch, int32_t distance)
{
    uint32_t last = needs_jump(branch, distance)
        ? encodings[MIPS_J].bits
        : branch->words[0] | (uint16_t)get_branch_offset(distance);
    uint32_t words[] = {htole32(branch->words[1] | (uint16_t)get_branch_offset(LONG_BRANCH_SIZE)),
                        MIPS_NOP, htole32(last)};
    memcpy(output, (uint8_t *)words + sizeof words - branch->size, branch->size);
}

void relocate_mips_branch(struct code_buffer *buffer, const struct branch_fragment *branch,
                          int32_t distance)
{
    if (needs_jump(branch, distance))
        add_relocation(buffer,
                       (struct code_relocation){branch->offset + branch->size - 4,
                                                R_MIPS_26,
                                                {.kind = SYMBOL_CODE},
                                                (int32_t)branch->offset + distance});
}
