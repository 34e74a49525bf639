#include "tests/tools/mutation.h"

#include "abi/limits.h"
#include "support/base/containers.h"
#include "tests/tools/forge.h"

/* An instruction, and the types of the values that come before it. */
struct site {
    struct module *module;
    struct body *body;
    uint32_t position;
    struct type *values;
};

uint32_t below(size_t limit)
{
    return limit ? (uint32_t)((size_t)random() % limit) : 0;
}

/* Mostly small, or next to a power of two. */
static uint64_t any_number(void)
{
    uint64_t power = UINT64_C(1) << below(64);
    switch (below(4)) {
    case 0: return below(5) - UINT64_C(1);
    case 1: return below(70);
    case 2: return (below(2) ? power : -power) + below(3) - 1;
    default: return (uint64_t)random() << 33 ^ (uint64_t)random();
    }
}

static struct type any_type(enum type_set set)
{
    static const uint16_t lane_counts[] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 2, 3, 4, 4, 7, 8, 16, 33};
    struct type type = {0};
    while (set) {
        type = (struct type){below(SCALAR_COUNT), lane_counts[below(COUNT_OF(lane_counts))]};
        if (!below(512))
            type.lanes = (uint16_t)(1 + below(MAX_LANES));
        if (type_is_in(type, set))
            break;
    }
    return type;
}

/* Often that of a recent value, so that instructions feed each other. */
static struct type likely_type(const struct site *site, enum type_set set)
{
    enum { RECENT = 4 };
    size_t back = 1 + below(RECENT), count = arrlenu(site->values);
    if (site->values && below(3) && back <= count && type_is_in(site->values[count - back], set))
        return site->values[count - back];
    return any_type(set);
}

static uint8_t any_alignment(void)
{
    return (uint8_t)below(below(8) ? 5 : MAX_ALIGNMENT_LOG2 + 1);
}

static struct instruction_descriptor any_shape(const struct site *site, enum opcode opcode)
{
    const struct instruction_kind *kind = &instruction_kinds[opcode];
    struct instruction_descriptor descriptor = {
        .opcode = opcode,
        .type = likely_type(site, kind->types),
        .second = likely_type(site, kind->seconds),
        .variant = (uint8_t)(kind->variants ? below(MAX_VARIANTS) : 0),
        .alignment_log2 = kind->is_aligned ? any_alignment() : 0,
        .flags = below(2) ? 0 : (uint32_t)random() & kind->flags};
    if (kind->seconds && below(2))
        descriptor.type.lanes = descriptor.second.lanes;
    return descriptor;
}

static uint32_t any_immediate(const struct module *module, enum opcode opcode)
{
    switch (instruction_kinds[opcode].immediate) {
    case IMMEDIATE_NONE: return 0;
    case IMMEDIATE_UPDATE: return below(UPDATE_COUNT);
    case IMMEDIATE_FUNCTION: return below(arrlenu(module->functions));
    case IMMEDIATE_SIGNATURE: return below(arrlenu(module->signatures));
    case IMMEDIATE_PRIMITIVE: return below(PRIMITIVE_strcmp + 1);
    default: return (uint32_t)any_number();
    }
}

static struct operand any_address(const struct module *module)
{
    switch (below(4)) {
    case 0: return (struct operand){OPERAND_FUNCTION, below(arrlenu(module->functions)), 0};
    case 1: return (struct operand){OPERAND_LABEL, below(arrlenu(module->functions)), below(2)};
    default:
        return (struct operand){OPERAND_VARIABLE, below(arrlenu(module->variables)),
                                (int32_t)any_number()};
    }
}

static struct operand any_operand(const struct site *site, struct type type)
{
    for (size_t i = below(5) ? arrlenu(site->values) : 0; i-- > 0;)
        if (is_same_type(site->values[i], type) && below(2))
            return value((uint32_t)i);
    if (!type.scalar || !below(16))
        return (struct operand){.kind = OPERAND_UNDEFINED};
    if (type.scalar == SCALAR_PTR ? below(4) : type.scalar == SCALAR_I32 && !below(8))
        return any_address(site->module);
    return constant(sign_extend(any_number(), type.scalar));
}

/* Moves the site past it. */
static void insert(struct site *site, struct instruction added, const struct operand *operands)
{
    struct body *body = site->body;
    struct type result = get_result_type(&added);
    for (size_t i = 0; result.scalar && i < arrlenu(body->operands); i++) {
        struct operand *operand = &body->operands[i];
        operand->index += operand->kind == OPERAND_VALUE && operand->index >= arrlenu(site->values);
    }
    added.first_operand = (uint32_t)arrlenu(body->operands);
    for (uint32_t i = 0; i < added.operand_count; i++)
        arrput(body->operands, operands[i]);
    size_t position = site->position++;
    arrput(body->instructions, added);
    memmove(&body->instructions[position + 1], &body->instructions[position],
            (arrlenu(body->instructions) - 1 - position) * sizeof added);
    body->instructions[position] = added;
    if (result.scalar)
        arrput(site->values, result);
}

static void insert_any(struct site *site)
{
    enum opcode opcode = below(OP_jump);
    struct instruction added = {any_shape(site, opcode), any_immediate(site->module, opcode),
                                .operand_count = 0};
    const struct signature *callee = get_called_signature(site->module, &added);
    if (callee)
        added.descriptor.type = callee->result;
    added.operand_count = get_implied_operand_count(site->module, &added);
    struct operand *operands = allocate(added.operand_count, sizeof *operands);
    for (uint32_t i = 0; i < added.operand_count; i++)
        operands[i] = opcode == OP_shuffle && i >= 2
            ? constant(below(2U * added.descriptor.second.lanes))
            : any_operand(site, get_operand_type(site->module, &added, i));
    insert(site, added, operands);
    free(operands);

    /* A result that nothing uses would never reach the code generator. */
    struct type result = get_result_type(&added);
    if (type_is_in(result, STORABLE)) {
        const struct operand stored[] = {any_operand(site, make_scalar_type(SCALAR_PTR)),
                                         value((uint32_t)arrlenu(site->values) - 1)};
        struct instruction_descriptor store = SHAPE(store, .type = result, .flags = FLAG_VOLATILE);
        insert(site, (struct instruction){store, .operand_count = 2}, stored);
    }
}

static void change_shape(const struct site *site, struct instruction *instruction)
{
    struct instruction_descriptor *descriptor = &instruction->descriptor;
    enum opcode opcode = get_instruction_kind(instruction)->terminator || below(2)
        ? descriptor->opcode
        : below(OP_jump);
    struct instruction_descriptor changed = any_shape(site, opcode);
    if (type_is_in(descriptor->type, instruction_kinds[opcode].types) && below(8))
        changed.type = descriptor->type;
    if (type_is_in(descriptor->second, instruction_kinds[opcode].seconds) && below(8))
        changed.second = descriptor->second;
    if (opcode != descriptor->opcode || !below(4))
        instruction->immediate = any_immediate(site->module, opcode);
    *descriptor = changed;
}

void mutate_function(struct module *module, uint32_t index)
{
    struct function *function = &module->functions[index];
    struct body *body = &function->body;
    struct site site = {module, body, below(arrlenu(body->instructions)), nullptr};
    const struct type *parameters = get_signature(module, function)->parameters;
    for (size_t i = 0; i < arrlenu(parameters); i++)
        arrput(site.values, parameters[i]);
    for (uint32_t i = 0; i < site.position; i++)
        if (get_result_type(&body->instructions[i]).scalar)
            arrput(site.values, get_result_type(&body->instructions[i]));

    struct instruction *instruction = &body->instructions[site.position];
    uint32_t choice = below(8), operand = below(instruction->operand_count);
    if (choice == 0 && instruction->successor_count)
        get_successors(body, instruction)[below(instruction->successor_count)].block =
            below(body->block_count);
    else if (choice == 1 && instruction->operand_count)
        get_operands(body, instruction)[operand] =
            any_operand(&site, get_operand_type(module, instruction, operand));
    else if (choice <= 3)
        change_shape(&site, instruction);
    else
        insert_any(&site);
    arrfree(site.values);
}

/* It returns a parameter or a constant, or what a tail call with its own signature does. */
static void add_any_function(struct module *module)
{
    struct site site = {.module = module};
    for (uint32_t left = below(below(4) ? 5 : 20); left > 0; left--)
        arrput(site.values, any_type(VALUES));
    struct type result = below(4) ? likely_type(&site, VALUES) : make_scalar_type(SCALAR_VOID);
    uint32_t count = (uint32_t)arrlenu(site.values), own = (uint32_t)arrlenu(module->functions);
    uint32_t signature = add_signature(module, result, site.values, count);
    struct body *body = &add_function(module, signature, 0)->body;

    struct operand returned = any_operand(&site, result), *arguments = nullptr;
    if (!below(3)) {
        for (uint32_t i = 0; i < count; i++)
            arrput(arguments, any_operand(&site, site.values[i]));
        add_instruction(body, SHAPE(call, .type = result, .flags = FLAG_MUST_TAIL), own, arguments,
                        count);
        returned = value(count);
    }
    add_instruction(body, SHAPE(return, .type = result), 0, &returned, result.scalar != 0);
    arrfree(arguments);
    arrfree(site.values);
}

void mutate_declaration(struct module *module)
{
    if (!below(3)) {
        add_any_function(module);
        return;
    }
    struct function *function = &module->functions[below(arrlenu(module->functions))];
    if (below(2) || !module->variables) {
        enum function_flag hints = FUNCTION_NO_RETURN | FUNCTION_COLD | FUNCTION_SMALL;
        function->flags = (function->flags ^ (below(ALL_FUNCTION_FLAGS) & hints))
            | (below(2) ? 0 : below(ALL_FUNCTION_FLAGS + 1));
        return;
    }
    struct variable *variable = &module->variables[below(arrlenu(module->variables))];
    variable->is_constant = below(2);
    variable->alignment_log2 = (uint8_t)below(17);
    variable->size += below(2) * below(UINT16_MAX);
    if (variable->relocations)
        variable->relocations[below(arrlenu(variable->relocations))].target = any_address(module);
}
