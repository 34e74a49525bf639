/* One instruction: MNEMONIC[.TYPE[.TYPE]] [VARIANT] [FLAG...] [align=N] [IMMEDIATE] [OPERAND...]
 * [-> BLOCK [weight=N]...] */
#include "abi/disassemble.h"
#include "support/base/containers.h"
#include "tests/backend/assembler/assembler.h"
#include "tests/tools/forge.h"

static struct instruction_descriptor read_mnemonic(struct assembler *assembler)
{
    const char *text = read_token(assembler);
    size_t length = strcspn(text, ".");
    struct instruction_descriptor descriptor = {};
    while (strlen(instruction_kinds[descriptor.opcode].name) != length
           || strncmp(instruction_kinds[descriptor.opcode].name, text, length) != 0)
        if (++descriptor.opcode == OPCODE_COUNT)
            fail_at_statement(assembler, "there is no instruction '%.*s'", (int)length, text);
    const struct instruction_kind *kind = &instruction_kinds[descriptor.opcode];
    for (unsigned i = 0; text[length]; i++) {
        if (i >= (unsigned)!!kind->types + !!kind->seconds)
            fail_at_statement(assembler, "%s has too many types", kind->name);
        text += length + 1;
        length = strcspn(text, ".");
        *(i ? &descriptor.second : &descriptor.type) = parse_type(assembler, text, length);
    }
    if (descriptor.opcode == OP_select && !descriptor.second.scalar)
        descriptor.second = (struct type){SCALAR_I1, descriptor.type.lanes};
    return descriptor;
}

static uint32_t read_import(struct assembler *assembler, bool is_syscall)
{
    const char *name = read_token(assembler);
    for (uint32_t number = 0; number < IMPORT_NUMBERS; number++) {
        if (is_syscall
                ? find_syscall(number) && strcmp(find_syscall(number)->name, name) == 0
                : find_primitive(number) && strcmp(find_primitive(number)->name, name) == 0) {
            (is_syscall ? assembler->module->uses_syscall
                        : assembler->module->uses_primitive)[number] = true;
            return number;
        }
    }
    fail_at_statement(assembler, "there is no %s '%s'", is_syscall ? "system call" : "primitive",
                      name);
}

static uint32_t read_immediate(struct assembler *assembler, enum immediate_kind kind)
{
    const char *text;
    switch (kind) {
    case IMMEDIATE_OFFSET:
    case IMMEDIATE_SIZE:
        text = accept_attribute(assembler, kind == IMMEDIATE_SIZE ? "size" : "offset");
        return text ? (uint32_t)parse_integer(assembler, text) : kind == IMMEDIATE_SIZE;
    case IMMEDIATE_UPDATE:
        int update = accept_name(assembler, update_names, UPDATE_COUNT);
        if (update < 0)
            fail_at_statement(assembler, "expected an update, found '%s'",
                              peek_token(assembler, 0));
        return (uint32_t)update;
    case IMMEDIATE_FUNCTION: return find_symbol(assembler, read_token(assembler), SYMBOL_FUNCTION);
    case IMMEDIATE_SIGNATURE:
        text = accept_attribute(assembler, "signature");
        if (!text)
            fail_at_statement(assembler, "expected signature=NAME, found '%s'",
                              peek_token(assembler, 0));
        return find_signature(assembler, text);
    case IMMEDIATE_SYSCALL:
    case IMMEDIATE_PRIMITIVE: return read_import(assembler, kind == IMMEDIATE_SYSCALL);
    default: return 0;
    }
}

static struct instruction read_operation(struct assembler *assembler)
{
    struct instruction instruction = {.descriptor = read_mnemonic(assembler)};
    struct instruction_descriptor *descriptor = &instruction.descriptor;
    const struct instruction_kind *kind = get_instruction_kind(&instruction);
    int found = kind->variants ? accept_name(assembler, kind->variants->names, MAX_VARIANTS) : 0;
    if (found < 0)
        fail_at_statement(assembler, "%s has no variant '%s'", kind->name,
                          peek_token(assembler, 0));
    descriptor->variant = (uint8_t)found;
    while (
        (found = accept_name(assembler, instruction_flag_names, COUNT_OF(instruction_flag_names)))
        >= 0)
        descriptor->flags |= 1U << found;
    const char *alignment = kind->is_aligned ? accept_attribute(assembler, "align") : nullptr;
    if (alignment)
        descriptor->alignment_log2 = parse_alignment(assembler, alignment);
    instruction.immediate = read_immediate(assembler, kind->immediate);
    if (!descriptor->type.scalar)
        descriptor->type = get_implied_type(
            assembler->module, &assembler->module->functions[assembler->function], &instruction);
    return instruction;
}

static void read_successors(struct assembler *assembler, struct body *body)
{
    while (*peek_token(assembler, 0)) {
        add_successor(body, find_symbol(assembler, read_token(assembler), SYMBOL_BLOCK));
        const char *weight = accept_attribute(assembler, "weight");
        if (weight && parse_integer(assembler, weight) > MAX_WEIGHT)
            fail_at_statement(assembler, "the weight %s is over %d", weight, MAX_WEIGHT);
        if (weight)
            arrlast(body->successors).weight = (uint8_t)parse_integer(assembler, weight);
    }
    /* The verifier relies on the reader for these counts. */
    const struct instruction *instruction = &arrlast(body->instructions);
    const struct instruction_kind *kind = get_instruction_kind(instruction);
    uint32_t expected = kind->terminator == TERMINATOR_SUCCESSOR_PER_OPERAND
        ? instruction->operand_count
        : get_fixed_successor_count(kind);
    if (kind->terminator != TERMINATOR_SUCCESSOR_LIST && instruction->successor_count != expected)
        fail_at_statement(assembler, "expected %u successors, found %u", expected,
                          instruction->successor_count);
}

void assemble_instruction(struct assembler *assembler)
{
    struct module *module = assembler->module;
    struct body *body = &module->functions[assembler->function].body;
    bool has_name = assembler->position > 0;
    struct instruction instruction = read_operation(assembler);
    if (has_name != (get_result_type(&instruction).scalar != SCALAR_VOID))
        fail_at_statement(assembler,
                          has_name ? "the instruction has no result" : "the result needs a name");
    struct operand *operands = nullptr;
    while (*peek_token(assembler, 0) && !accept_token(assembler, "->")) {
        struct type type = get_operand_type(module, &instruction, (uint32_t)arrlenu(operands));
        arrput(operands, read_operand(assembler, type.scalar));
    }
    add_instruction(body, instruction.descriptor, instruction.immediate, operands,
                    arrlenu(operands));
    arrfree(operands);
    read_successors(assembler, body);
    module->features |= get_required_features(&instruction.descriptor);
}
