/* Usage: encode-x86 [--rows] < REQUESTS
 * Prints a .byte directive with the built-in back end's encoding of each request, or with --rows
 * the names in x86_64/instructions.def. A request is one of these lines:
 *
 *     branch CONDITION DISTANCE
 *     padding SIZE
 *     ROW TYPE HAS_AVX SIZE CONDITION REG VVVV IS_MEMORY MUST_WRAP BASE INDEX SHIFT VALUE VALUE
 *
 * A register of -1 is absent. The values are the displacement and the immediate, each as
 * HAS_SYMBOL NUMBER. The instruction and the symbol are both at SYMBOL_ADDRESS. */
#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "translate/builtin/x86_64/encode.h"

enum { SYMBOL_ADDRESS = 0x10000, FIRST_ROW = X86_LOAD_TABLE_ENTRY + 1 };

static const char *read_word(void)
{
    const char *word = strtok(nullptr, " \n");
    if (!word)
        fail("a request has too few fields");
    return word;
}

static int32_t read_integer(void)
{
    return (int32_t)strtoll(read_word(), nullptr, 0);
}

static physical_register read_register(void)
{
    int32_t number = read_integer();
    return number < 0 ? NO_REGISTER : (physical_register)number;
}

static struct x86_value read_value(void)
{
    bool has_symbol = read_integer();
    return (struct x86_value){.has_symbol = has_symbol, .value = read_integer()};
}

/* Returns the type that the AT&T suffix, such as "ps", stands for. */
static enum ir_type read_type(void)
{
    const char *suffix = read_word();
    return !strcmp(suffix, "ss") ? IR_F32
        : !strcmp(suffix, "sd")  ? IR_F64
        : !strcmp(suffix, "pd")  ? IR_F64X2
                                 : IR_F32X4;
}

static enum x86_opcode find_row(const char *name)
{
    for (unsigned opcode = FIRST_ROW; opcode < X86_OPCODE_END; opcode++)
        if (!strcmp(get_x86_encoding(opcode)->name, name))
            return opcode;
    fail("instructions.def has no row %s", name);
}

static uint8_t *encode_instruction(const char *row)
{
    struct x86_instruction instruction = {.opcode = find_row(row), .type = read_type()};
    struct machine machine = {.features = (cpu_feature_set)read_integer() << CPU_X86_AVX};
    instruction.size = (uint8_t)read_integer();
    instruction.condition = (enum x86_condition)read_integer();
    instruction.reg = read_register();
    instruction.vex_operand = read_register();
    instruction.rm.is_memory = read_integer();
    instruction.rm.must_wrap = read_integer();
    instruction.rm.base = read_register();
    instruction.rm.index = read_register();
    instruction.rm.shift = (uint8_t)read_integer();
    instruction.rm.displacement = read_value();
    instruction.immediate = read_value();

    struct builtin_target target = {.machine = &machine};
    struct machine_code code = {};
    struct code_buffer buffer = {.target = &target, .output = &code};
    encode_x86(&buffer, &instruction);
    for (size_t i = 0; i < arrlenu(code.relocations); i++) {
        struct code_relocation relocation = code.relocations[i];
        uint32_t value = (uint32_t)relocation.addend
            + (relocation.type == R_X86_64_PC32 ? -relocation.offset : SYMBOL_ADDRESS);
        for (unsigned j = 0; j < sizeof value; j++)
            buffer.bytes[relocation.offset + j] += (uint8_t)(value >> 8 * j);
    }
    arrfree(code.relocations);
    return buffer.bytes;
}

/* Returns an stb_ds array. */
static uint8_t *encode_request(char *line)
{
    const char *kind = strtok(line, " \n");
    uint8_t *bytes = nullptr;
    if (!kind)
        fail("a request is empty");
    if (!strcmp(kind, "branch")) {
        struct branch_fragment branch = {.kind = (uint8_t)read_integer()};
        int32_t distance = read_integer();
        branch.size = (uint8_t)get_x86_branch_size(&branch, distance);
        encode_x86_branch(arraddnptr(bytes, branch.size), &branch, distance);
    } else if (!strcmp(kind, "padding")) {
        unsigned size = (unsigned)read_integer();
        encode_x86_padding(arraddnptr(bytes, size), size);
    } else {
        bytes = encode_instruction(kind);
    }
    return bytes;
}

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "--rows")) {
        for (unsigned opcode = FIRST_ROW; opcode < X86_OPCODE_END; opcode++)
            puts(get_x86_encoding(opcode)->name);
        return 0;
    }
    if (argc != 1)
        fail("usage: encode-x86 [--rows] < REQUESTS");
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        uint8_t *bytes = encode_request(line);
        for (size_t i = 0; i < arrlenu(bytes); i++)
            printf("%s%u", i ? "," : ".byte ", bytes[i]);
        putchar('\n');
        arrfree(bytes);
    }
}
