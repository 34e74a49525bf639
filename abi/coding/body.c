#include "abi/coding/body.h"

#include "abi/coding/body_coder.h"
#include "abi/limits.h"
#include "abi/verify.h"
#include "support/base/containers.h"

static uint32_t code_immediate(struct coder *coder, const struct instruction *instruction,
                               struct form *form)
{
    enum { MAX_INLINE_SCALE = 8 };
    enum immediate_kind kind = get_instruction_kind(instruction)->immediate;
    uint32_t immediate = instruction->immediate;
    if (!coder->is_reading
        && ((kind == IMMEDIATE_OFFSET && immediate == 0)
            || (instruction->descriptor.opcode == OP_index && immediate <= MAX_INLINE_SCALE)))
        form->fields[FORM_IMMEDIATE] = immediate + 1;
    if (form->fields[FORM_IMMEDIATE])
        return form->fields[FORM_IMMEDIATE] - 1;

    switch (kind) {
    case IMMEDIATE_OFFSET:
    case IMMEDIATE_SIZE: return code_uint32(coder, STREAM_OFFSET, immediate);
    case IMMEDIATE_FUNCTION: return code_function_index(coder, STREAM_CALLEE, immediate);
    default: return code_uint32(coder, STREAM_CALLEE, immediate);
    }
}

/* Returns whether decoding or encoding continues with another instruction. */
static bool code_instruction(struct body_coder *state, struct instruction *instruction)
{
    struct coder *coder = state->coder;
    struct form written_form, *form = &written_form;
    if (coder->is_reading) {
        uint32_t code = read_form_code(coder, state->forms);
        if (has_failed(coder))
            return false;
        form = &state->forms->forms[code]; /* Shared by threads; reading does not modify it. */
        instruction->descriptor = state->forms->descriptors[code];
    } else {
        written_form = make_form(&instruction->descriptor);
    }
    const struct instruction_kind *kind = get_instruction_kind(instruction);
    if (kind->immediate) {
        instruction->immediate = code_immediate(coder, instruction, form);
        /* A call's type and operand count are derived from the immediate. */
        if (coder->is_reading && !verify_immediate(state->module, instruction, coder->error))
            return false;
    }
    if (coder->is_reading)
        instruction->descriptor.type =
            get_implied_type(state->module, state->function, instruction);
    code_operands(state, instruction, form);
    if (kind->terminator)
        code_terminator(state, instruction, form);

    struct type result = get_result_type(instruction);
    if (!coder->is_reading) {
        /* The form is complete only now. It has its own stream, so it can be written last. */
        form->fields[FORM_IS_USED] = result.scalar && state->remaining_uses[state->value_count];
        write_form(coder, state->forms, form);
    }
    if (result.scalar)
        define_value(state, result, form->fields[FORM_IS_USED]);
    return form->fields[FORM_NEXT_BLOCK] != NEXT_IS_END && !has_failed(coder);
}

static void code_instructions(struct body_coder *state)
{
    struct coder *coder = state->coder;
    for (size_t i = 0; charge_instruction(state); i++) {
        struct instruction *instruction = CODED_ELEMENT(coder, state->body->instructions, i);
        if (!code_instruction(state, instruction))
            return;
        if (get_instruction_kind(instruction)->terminator)
            i += start_next_block(state);
    }
}

static void code_body(struct body_coder *state)
{
    struct coder *coder = state->coder;
    const struct type *parameters = get_signature(state->module, state->function)->parameters;
    for (enum scalar scalar = 0; scalar < SCALAR_COUNT; scalar++)
        state->values[scalar].count = 0;
    state->value_count = (uint32_t)arrlenu(parameters);
    for (uint32_t i = state->value_count; i-- > 0;)
        push_front(&state->values[parameters[i].scalar], i);

    charge_operands(state, state->function->label_count);
    for (uint32_t i = 0; i < state->function->label_count && !has_failed(coder); i++) {
        uint32_t *label = CODED_ELEMENT(coder, state->body->labels, i);
        *label = code_uint32(coder, STREAM_BLOCK, *label);
    }
    if (!coder->is_reading)
        count_uses(state);
    start_blocks(state);
    code_instructions(state);
    finish_blocks(state);
    free(state->remaining_uses);
}

void code_group(struct coder *coder, struct form_table *forms, struct module *module,
                struct group group)
{
    struct body_coder state = {.coder = coder,
                               .forms = forms,
                               .module = module,
                               .budget = {MAX_INSTRUCTIONS, MAX_OPERANDS}};
    for (uint32_t i = 0; i < group.function_count && !has_failed(coder); i++) {
        struct function *function = &module->functions[group.first_function + i];
        state.function = function;
        state.body = &function->body;
        code_body(&state);
    }
    free_blocks(&state);
}
