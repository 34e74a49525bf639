/* The valid combinations of an opcode's types, variant and update, drawn or enumerated. The
 * verifier decides which are valid. */
#include "abi/limits.h"
#include "abi/verify.h"
#include "support/base/diagnostic.h"
#include "tests/backend/generator/generator.h"

static bool is_valid_form(struct instruction_form form)
{
    static const struct module module = {.features = ALL_FEATURES};
    static struct operand zeros[MAX_LANES + 2];
    if (zeros->kind != OPERAND_CONSTANT)
        for (size_t i = 0; i < COUNT_OF(zeros); i++)
            zeros[i] = constant(0);
    struct instruction instruction = {.descriptor = form.descriptor, .immediate = form.immediate};
    instruction.operand_count = get_implied_operand_count(&module, &instruction);
    return verify_instruction(&module, &(struct function){.body.operands = zeros}, &instruction,
                              &(struct validation_error){});
}

/* Proposes a main type for the second one. It need not be valid. */
static struct type draw_related_type(const struct instruction_kind *kind, struct type second)
{
    struct type type = draw_type(kind->types);
    uint32_t lanes = count_type_bits(second) / get_scalar_bits(type.scalar);
    switch (kind->relation) {
    case SAME_SIZE:
        return (struct type){type.scalar,
                             lanes > 128 || (lanes == 1 && draw_chance(90)) ? 0 : (uint16_t)lanes};
    case SAME_SCALAR:
        return (struct type){second.scalar, draw_chance(70) ? second.lanes : type.lanes};
    default: return (struct type){type.scalar, second.lanes};
    }
}

struct instruction_form choose_form(enum opcode opcode)
{
    const struct instruction_kind *kind = &instruction_kinds[opcode];
    struct instruction_form form = {.descriptor.opcode = opcode};
    struct instruction_descriptor *descriptor = &form.descriptor;
    while (kind->variants
           && !kind->variants->names[descriptor->variant = (uint8_t)draw_below(MAX_VARIANTS)])
        continue;
    if (kind->immediate == IMMEDIATE_UPDATE)
        form.immediate = draw_below(UPDATE_COUNT);
    if (!kind->seconds || kind->relation == SELECTS) {
        descriptor->type = kind->types ? choose_type(kind->types) : void_type;
        if (kind->seconds)
            descriptor->second =
                (struct type){SCALAR_I1, draw_chance(75) ? descriptor->type.lanes : 0};
        return form;
    }
    do {
        descriptor->second = choose_type(kind->seconds);
        descriptor->type = draw_related_type(kind, descriptor->second);
    } while (!is_valid_form(form));
    return form;
}

static struct type *list_types(enum type_set set)
{
    struct type *types = nullptr;
    if (!set)
        arrput(types, void_type);
    for (enum scalar scalar = SCALAR_I1; set && scalar < SCALAR_COUNT; scalar++) {
        uint16_t register_lanes =
            scalar == SCALAR_I1 ? 16 : (uint16_t)(128 / get_scalar_bits(scalar));
        const uint16_t lane_counts[] = {0, 1, 3, 8, register_lanes};
        for (size_t i = 0; i < COUNT_OF(lane_counts) - (register_lanes == 8); i++)
            if (type_is_in((struct type){scalar, lane_counts[i]}, set))
                arrput(types, ((struct type){scalar, lane_counts[i]}));
    }
    return types;
}

static void append_forms(struct instruction_form **forms, enum opcode opcode)
{
    const struct instruction_kind *kind = &instruction_kinds[opcode];
    struct type *types = list_types(kind->types), *seconds = list_types(kind->seconds);
    unsigned variant_count = kind->variants ? MAX_VARIANTS : 1;
    unsigned immediate_count = kind->immediate == IMMEDIATE_UPDATE ? UPDATE_COUNT : 1;
    for (size_t i = 0; i < arrlenu(types) * arrlenu(seconds); i++)
        for (unsigned j = 0; j < variant_count * immediate_count; j++) {
            struct instruction_form form = {{.opcode = opcode,
                                             .type = types[i % arrlenu(types)],
                                             .second = seconds[i / arrlenu(types)],
                                             .variant = (uint8_t)(j % variant_count)},
                                            j / variant_count};
            if (is_valid_form(form))
                arrput(*forms, form);
        }
    arrfree(types);
    arrfree(seconds);
}

/* Those that generate_form takes. */
static const struct instruction_form *get_all_forms(void)
{
    static struct instruction_form *forms;
    if (!forms)
        for (enum opcode opcode = 0; opcode <= OP_fence; opcode++)
            if (opcode <= OP_from_signed || opcode == OP_reinterpret
                || (opcode >= OP_select && opcode <= OP_store && opcode != OP_index)
                || opcode == OP_prefetch || opcode == OP_barrier || opcode >= OP_atomic_load)
                append_forms(&forms, opcode);
    return forms;
}

uint32_t count_instruction_forms(void)
{
    const struct instruction_form *forms = get_all_forms();
    return (uint32_t)arrlenu(forms);
}

struct instruction_form get_instruction_form(uint64_t index)
{
    const struct instruction_form *forms = get_all_forms();
    if (!forms)
        bug("the verifier accepts no instruction");
    return forms[index
                 % arrlenu(forms)]; // NOLINT(clang-analyzer-core.DivideZero): it is not empty.
}
