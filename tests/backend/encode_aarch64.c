/* Prints what the built-in AArch64 back end encodes, for tests/aarch64.test. A line is a type, the
 * instruction words and their assembly syntax, as a Tcl list. */
#include <stdio.h>
#include <string.h>

#include "translate/builtin/aarch64/encode.h"

static const char *const syntaxes[A64_OPCODE_END] = {
#define INSTRUCTION(name, bits, types, syntax) [A64_##name] = (syntax),
#include "translate/builtin/aarch64/instructions.def"
#undef INSTRUCTION
};

#define PRINT_CASE(type, word, format, ...)                                                        \
    printf("%u %08x {" format "}\n", type, word, __VA_ARGS__)

/* The immediate in the syntax of an instruction for which 0 is not valid. */
static uint32_t get_sample_immediate(enum a64_opcode opcode)
{
    if (opcode >= A64_V_SHL && opcode <= A64_V_SSHR)
        return (16 + 4) << 16;
    if (opcode == A64_V_UMOV_X)
        return encode_lane(8, 1);
    if (opcode >= A64_V_DUP_LANE && opcode <= A64_V_UMOV_W)
        return encode_lane(4, opcode == A64_V_DUP_INTEGER ? 0 : 2);
    return 0;
}

static void print_instruction(enum a64_opcode opcode, enum ir_type type)
{
    static const char *const fields[FIELD_COUNT] = {"%d", "%n", "%m", "%a"};
    static const physical_register numbers[FIELD_COUNT] = {17, 22, 29, 26};
    struct a64_instruction instruction = {opcode, type, {}, get_sample_immediate(opcode)};
    for (unsigned i = 0; i < FIELD_COUNT; i++)
        if (strstr(syntaxes[opcode], fields[i]))
            instruction.registers[i] = numbers[i];
    PRINT_CASE(type, encode_a64(instruction), "%s", syntaxes[opcode]);
}

/* A rejected value leaves the immediate at 0, which llvm-mc then contradicts. */
static void print_logical_immediates(enum ir_type type)
{
    for (unsigned size = 2; size <= get_type_bits(type); size *= 2)
        for (unsigned length = 1; length < size; length++)
            for (unsigned rotation = 0; rotation < size; rotation++) {
                uint64_t value = 0;
                for (unsigned bit = 0; bit < get_type_bits(type); bit++)
                    value |= (uint64_t)((bit + rotation) % size < length) << bit;
                uint32_t bits = 0;
                encode_a64_logical_immediate(type, (int64_t)value, &bits);
                PRINT_CASE(
                    type,
                    encode_a64((struct a64_instruction){A64_AND_IMMEDIATE, type, {1, 2}, bits}),
                    "and R1, R2, %#llx", (unsigned long long)value);
            }
}

static void print_float_immediates(enum ir_type type)
{
    for (int numerator = -4096; numerator <= 4096; numerator++) {
        union {
            double wide;
            float narrow;
            int64_t wide_bits;
            int32_t narrow_bits;
        } value = {numerator / 128.0};
        if (type == IR_F32)
            value.narrow = (float)numerator / 128;
        uint32_t bits;
        if (encode_a64_float_immediate(type, type == IR_F32 ? value.narrow_bits : value.wide_bits,
                                       &bits))
            PRINT_CASE(type,
                       encode_a64((struct a64_instruction){A64_FMOV_IMMEDIATE, type, {1}, bits}),
                       "fmov F1, %.7f", numerator / 128.0);
    }
}

static void print_accesses(enum a64_opcode opcode)
{
    static const int32_t offsets[] = {-257, -256, -1, 1, 255, 256, 4095, 4096, 32760, 65520, 65536};
    const char *syntax = syntaxes[opcode];
    int prefix = (int)strcspn(syntax, "["), size_log2 = (int)get_a64_access_size_log2(opcode);
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++)
        if (is_a64_access_offset(opcode, offsets[i]))
            PRINT_CASE(IR_VOID, encode_a64_access(opcode, 17, SP, offsets[i]), "%.*s[sp, %d]",
                       prefix, syntax, offsets[i]);
    PRINT_CASE(IR_VOID, encode_a64_indexed_access(opcode, 17, 2, 3, false), "%.*s[x2, w3, uxtw]",
               prefix, syntax);
    PRINT_CASE(IR_VOID, encode_a64_indexed_access(opcode, 17, 2, 3, true), "%.*s[x2, w3, uxtw %d]",
               prefix, syntax, size_log2);
    if (opcode > A64_STR_Q || size_log2 < 2)
        return;
    static const char *const parts[][2] = {
        [PAIR_POST_INDEX] = {"],", ""}, [PAIR_OFFSET] = {",", "]"}, [PAIR_PRE_INDEX] = {",", "]!"}};
    for (enum pair_indexing indexing = PAIR_POST_INDEX; indexing <= PAIR_PRE_INDEX; indexing++) {
        int32_t offset = (indexing == PAIR_POST_INDEX ? 63 : -64) * (1 << size_log2);
        PRINT_CASE(
            IR_VOID,
            encode_a64_pair_access(opcode, (physical_register[]){1, 30}, SP, offset, indexing),
            "%.2sp %c1, %c30, [sp%s %d%s", syntax, syntax[4], syntax[4], parts[indexing][0], offset,
            parts[indexing][1]);
    }
}

/* At both ends of its range, and one instruction past each. */
static void print_branches(enum a64_opcode opcode, int32_t range, const char *syntax,
                           const char *inverse)
{
    const int32_t distances[] = {-range - 4, -range, range - 4, range};
    for (size_t i = 0; i < sizeof distances / sizeof *distances; i++) {
        struct branch_fragment branch =
            make_a64_branch((struct a64_instruction){.opcode = opcode, .type = IR_I32}, false, 0);
        uint32_t words[2] = {};
        branch.size = (uint8_t)get_a64_branch_size(&branch, distances[i]);
        encode_a64_branch((uint8_t *)words, &branch, distances[i]);
        bool is_long = distances[i] < -range || distances[i] >= range;
        PRINT_CASE(IR_VOID, words[0], "%s %d", is_long ? inverse : syntax,
                   is_long ? 8 : distances[i]);
        if (is_long)
            PRINT_CASE(IR_VOID, words[1], "b %d", distances[i] - 4);
    }
}

int main()
{
    for (enum a64_opcode opcode = A64_BEFORE_FIRST + 1; opcode < A64_OPCODE_END; opcode++)
        for (enum ir_type type = IR_VOID; type < IR_TYPE_COUNT; type++)
            if (syntaxes[opcode] && get_a64_encoding(opcode)->types >> type & 1)
                print_instruction(opcode, type);
    print_logical_immediates(IR_I32);
    print_logical_immediates(IR_I64);
    print_float_immediates(IR_F32);
    print_float_immediates(IR_F64);
    for (enum a64_opcode opcode = A64_LDRB; opcode <= A64_LDRSW; opcode++)
        print_accesses(opcode);
    print_branches(A64_B_CONDITION, 1 << 20, "b.eq", "b.ne");
    print_branches(A64_CBZ, 1 << 20, "cbz w0,", "cbnz w0,");
    print_branches(A64_TBZ, 1 << 15, "tbz w0, 0,", "tbnz w0, 0,");
}
