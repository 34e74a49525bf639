/* Prints every MIPS instruction of the built-in back end with several sets of operands. Each line
 * has the assembly text, a tab and the encoded word. */
#include <stdio.h>

#include "support/base/containers.h"
#include "translate/builtin/mips32/encode.h"

struct operand_values {
    uint8_t registers[3]; /* An integer register, or twice the index of a floating-point one. */
    int16_t immediate;
    uint8_t position, size;
};

/* Between them, these set and clear every bit of every field. */
static const struct operand_values samples[] = {
    {{2, 3, 4}, 1, 0, 32},          {{30, 1, 16}, -1, 31, 1},       {{8, 31, 1}, INT16_MIN, 8, 24},
    {{1, 16, 31}, INT16_MAX, 5, 3}, {{23, 10, 29}, 0x1234, 16, 15},
};

/* Writes the operands' text, and sets them in `instruction`. */
static void format_operands(FILE *text, struct mips_instruction *instruction,
                            struct operand_values values)
{
    const char *operands = get_mips_encoding(instruction->opcode)->operands;
    unsigned count = 0;
    for (const char *operand = operands; *operand; operand++) {
        unsigned number = values.registers[count];
        fputs(operand == operands ? " " : ", ", text);
        switch (*operand) {
        case 'f': fputs("$fcc0", text); continue;
        case 'z': fputs("$0", text); continue;
        case 'h': fputs("$29", text); continue;
        case 'j': fputs("0", text); continue;
        case 'i': fprintf(text, "%d", instruction->immediate = values.immediate); continue;
        case 'u':
            fprintf(text, "%d", instruction->immediate = (uint16_t)values.immediate);
            continue;
        case 'a': fprintf(text, "%d", instruction->immediate = values.position); continue;
        case 'b': fprintf(text, "%d", 4 * (instruction->immediate = values.immediate)); continue;
        case 'x':
        case 'n':
            instruction->immediate = make_bit_field(values.position, values.size);
            fprintf(text, "%d, %d", values.position, values.size);
            continue;
        case 'D':
        case 'S':
        case 'T':
            fprintf(text, "$f%u", number & ~1U);
            number = F0 + number / 2;
            break;
        case 'm':
            fprintf(text, "%d($%u)", instruction->immediate = values.immediate, number);
            break;
        case 'k': fprintf(text, "%u", number); break;
        default: fprintf(text, "$%u", number);
        }
        instruction->registers[count] = (physical_register)number;
        count += count + 1 < COUNT_OF(values.registers);
    }
}

int main()
{
    for (enum mips_opcode opcode = MIPS_BEFORE_FIRST + 1; opcode < MIPS_SELECT; opcode++)
        for (size_t i = 0; i < COUNT_OF(samples); i++) {
            struct mips_instruction instruction = {.opcode = opcode};
            fputs(get_mips_encoding(opcode)->mnemonic, stdout);
            format_operands(stdout, &instruction, samples[i]);
            printf("\t%08x\n", encode_mips(instruction));
        }
}
