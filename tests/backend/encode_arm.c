/* Encodes instructions with the built-in ARMv7 back end, for tests/armv7_encodings.test.
 *
 * Each input line is "ROW TYPE CONDITION KIND VALUE R R R R", and each output line the encoding as
 * an assembler directive. KIND names the encoder for VALUE. With --rows, it lists the rows. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "support/base/diagnostic.h"
#include "translate/builtin/armv7/encode.h"

static enum arm_opcode find_opcode(const char *name)
{
    for (enum arm_opcode opcode = ARM_NO_OPCODE + 1; opcode < ARM_OPCODE_END; opcode++)
        if (strcmp(name, get_arm_encoding(opcode)->name) == 0)
            return opcode;
    fail("instructions.def has no row '%s'", name);
}

static uint32_t encode_value(struct arm_instruction instruction, const char *kind, int64_t value)
{
    uint32_t bits;
    if (strcmp(kind, "immediate") == 0)
        return encode_arm_immediate((uint32_t)value);
    if (strcmp(kind, "halfword") == 0)
        return encode_arm_halfword((uint32_t)value);
    if (strcmp(kind, "offset") == 0)
        return encode_arm_offset(instruction.opcode, (int32_t)value);
    if (strcmp(kind, "index") == 0)
        return encode_arm_index(instruction.opcode, (unsigned)value);
    if (strcmp(kind, "float") == 0)
        return encode_vfp_immediate(instruction.type, (uint64_t)value, &bits) ? bits : UINT32_MAX;
    return (uint32_t)value;
}

static void print_branch(enum arm_condition condition, int32_t distance)
{
    uint8_t bytes[3 * ARM_WORD_SIZE];
    struct branch_fragment branch = {.kind = condition};
    branch.size = (uint8_t)get_arm_branch_size(&branch, distance);
    encode_arm_branch(bytes, &branch, distance);
    for (unsigned i = 0; i < branch.size; i++)
        printf("%s%u", i ? "," : ".byte ", bytes[i]);
    putchar('\n');
}

static void print_rows(void)
{
    for (enum arm_opcode opcode = ARM_NO_OPCODE + 1; opcode < ARM_OPCODE_END; opcode++)
        if (get_arm_encoding(opcode)->format != FORMAT_PSEUDO)
            puts(get_arm_encoding(opcode)->name);
}

int main(int argument_count, char **)
{
    if (argument_count > 1) {
        print_rows();
        return 0;
    }
    char row[32], type[4], kind[16];
    uint8_t condition;
    int64_t value;
    struct arm_instruction instruction = {};
    physical_register *registers = instruction.registers;
    /* NOLINTNEXTLINE(cert-err34-c,bugprone-unchecked-string-to-number-conversion) */
    while (scanf("%31s %3s %hhu %15s %" SCNd64 " %hhu %hhu %hhu %hhu", row, type, &condition, kind,
                 &value, registers, registers + 1, registers + 2, registers + 3)
           == 9) {
        instruction.opcode = find_opcode(row);
        instruction.type = strcmp(type, "f64") == 0 ? IR_F64 : IR_F32;
        instruction.bits = encode_value(instruction, kind, value);
        if (instruction.opcode == ARM_B)
            print_branch(condition, (int32_t)value);
        else
            printf(".word %" PRIu32 "\n", encode_arm(instruction, condition));
    }
}
