/* Operands, which refer to values by move-to-front rank. */
#include "abi/coding/body_coder.h"
#include "support/base/containers.h"

static bool is_same_operand(struct operand first, struct operand second)
{
    return first.kind == second.kind && first.index == second.index
        && first.addend == second.addend;
}

void count_uses(struct body_coder *state)
{
    const struct body *body = state->body;
    size_t max_value_count =
        arrlenu(state->function->parameter_hints) + arrlenu(body->instructions);
    state->remaining_uses = allocate(max_value_count, sizeof *state->remaining_uses);
    for (size_t i = 0; i < arrlenu(body->instructions); i++) {
        const struct instruction *user = &body->instructions[i];
        const struct operand *operands = get_operands(body, user);
        for (uint32_t j = 0; j < user->operand_count; j++) {
            bool repeats_previous = user->descriptor.opcode == OP_phi && j
                && is_same_operand(operands[j], operands[j - 1]);
            if (operands[j].kind == OPERAND_VALUE && !repeats_previous)
                state->remaining_uses[operands[j].index]++;
        }
    }
}

static uint32_t choose_code(struct body_coder *state, struct operand operand, struct type type)
{
    switch (operand.kind) {
    case OPERAND_CONSTANT: return operand.addend ? AS_CONSTANT : AS_ZERO;
    case OPERAND_UNDEFINED: return AS_UNDEFINED;
    case OPERAND_VARIABLE: return operand.addend ? AS_VARIABLE_PLUS : AS_VARIABLE;
    case OPERAND_FUNCTION: return AS_FUNCTION;
    case OPERAND_LABEL: return AS_LABEL;
    case OPERAND_VALUE: break;
    }
    uint32_t rank = get_rank(&state->values[type.scalar], operand.index, state->value_count);
    return AS_VALUE + 2 * rank + (--state->remaining_uses[operand.index] == 0);
}

static uint32_t use_value(struct body_coder *state, uint32_t code, struct move_to_front_list *list)
{
    uint32_t value = remove_by_rank(list, (code - AS_VALUE) / 2, state->value_count);
    if ((code - AS_VALUE) % 2 == 0)
        push_front(list, value);
    return value;
}

static int64_t code_constant(struct coder *coder, enum scalar scalar, int64_t value)
{
    if (!is_float(make_scalar_type(scalar)))
        return code_signed(coder, STREAM_INTEGER, value);
    uint64_t bits = 0;
    for (unsigned shift = 0; shift < get_scalar_bits(scalar); shift += 8)
        bits |= (uint64_t)code_byte(coder, STREAM_FLOAT, (uint8_t)((uint64_t)value >> shift))
            << shift;
    return sign_extend(bits, scalar);
}

/* Codes the fields of `operand` that `code` does not determine. */
static struct operand code_immediate_operand(struct coder *coder, uint32_t code,
                                             struct operand operand, struct type type)
{
    switch (code) {
    case AS_ZERO: return (struct operand){.kind = OPERAND_CONSTANT};
    case AS_CONSTANT:
        return (struct operand){.kind = OPERAND_CONSTANT,
                                .addend = code_constant(coder, type.scalar, operand.addend)};
    case AS_PREVIOUS:
        reject(coder->error, "phi.operands",
               "an operand repeats a previous phi operand, but there is none");
        return operand;
    case AS_UNDEFINED: return (struct operand){.kind = OPERAND_UNDEFINED};
    case AS_VARIABLE:
    case AS_VARIABLE_PLUS: operand.kind = OPERAND_VARIABLE; break;
    case AS_FUNCTION: operand.kind = OPERAND_FUNCTION; break;
    case AS_LABEL: operand.kind = OPERAND_LABEL; break;
    default: unreachable();
    }
    return code_address(coder, STREAM_ADDRESS, operand,
                        code == AS_VARIABLE_PLUS || code == AS_LABEL);
}

static inline struct operand code_operand_payload(struct body_coder *state, uint32_t code,
                                                  struct operand operand, struct type type)
{
    if (code < AS_VALUE)
        return code_immediate_operand(state->coder, code, operand, type);
    return (struct operand){.kind = OPERAND_VALUE,
                            .index = use_value(state, code, &state->values[type.scalar])};
}

struct operand code_phi_operand(struct body_coder *state, struct operand operand, struct type type,
                                const struct operand *previous)
{
    uint32_t code = 0;
    if (!state->coder->is_reading)
        code = previous && is_same_operand(operand, *previous) ? AS_PREVIOUS
                                                               : choose_code(state, operand, type);
    code = code_uint32(state->coder, STREAM_OPERAND, code);
    return previous && code == AS_PREVIOUS ? *previous
                                           : code_operand_payload(state, code, operand, type);
}

/* Delta encoding, from the last case to the first. */
static void code_cases(struct coder *coder, struct operand *cases, uint32_t count)
{
    uint64_t next_case = 0;
    for (uint32_t i = count; i-- > 0;) {
        next_case += (uint64_t)code_signed(coder, STREAM_INTEGER,
                                           (int64_t)((uint64_t)cases[i].addend - next_case));
        cases[i] = (struct operand){.kind = OPERAND_CONSTANT, .addend = (int64_t)next_case};
    }
}

static uint32_t code_operand_count(struct body_coder *state, const struct instruction *instruction)
{
    struct coder *coder = state->coder;
    if (instruction->descriptor.opcode != OP_switch)
        return get_implied_operand_count(state->module, instruction);
    return 1 + code_count(coder, STREAM_INTEGER, instruction->operand_count - 1);
}

/* In reverse order, so that the lists behave as the operand stack of a stack machine. */
void code_operands(struct body_coder *state, struct instruction *instruction, struct form *form)
{
    struct coder *coder = state->coder;
    uint32_t count = code_operand_count(state, instruction);
    if (!count || !charge_operands(state, count))
        return;
    if (coder->is_reading) {
        instruction->first_operand = (uint32_t)arrlenu(state->body->operands);
        instruction->operand_count = count;
        struct operand *added = arraddnptr(state->body->operands, count);
        for (uint32_t i = 0; i < count; i++)
            added[i] = (struct operand){};
    }
    struct operand *operands = get_operands(state->body, instruction);
    if (instruction->descriptor.opcode == OP_switch) {
        code_cases(coder, operands + 1, count - 1);
        count = 1;
    }
    uint32_t fixed_count = get_fixed_operand_count(get_instruction_kind(instruction));
    for (uint32_t i = count; i-- > 0 && !has_failed(coder);) {
        struct type type = get_operand_type(state->module, instruction, i);
        uint32_t code = coder->is_reading ? 0 : choose_code(state, operands[i], type);
        code = i < fixed_count ? code_in_form(coder, &form->fields[FORM_OPERAND + i], STREAM_VALUE,
                                              AS_RANKED_VALUE, code)
                               : code_uint32(coder, STREAM_OPERAND, code);
        struct operand operand = code_operand_payload(state, code, operands[i], type);
        if (coder->is_reading)
            operands[i] = operand;
    }
}
