/* Branches, phis and unwinding. */
#include "finalize/freeze/body.h"
#include "support/base/containers.h"

/* A phi's operand or a switch's case, with what the format sorts it by. */
struct choice {
    int64_t key;
    LLVMValueRef value;
    unsigned successor;
};

static int compare_choices(const void *first, const void *second)
{
    const struct choice *a = first, *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

static void freeze_phi(struct body_freezer *state)
{
    LLVMValueRef phi = state->source;
    unsigned count = LLVMCountIncoming(phi);
    struct choice *choices = allocate(count, sizeof *choices);
    for (unsigned i = 0; i < count; i++)
        choices[i] =
            (struct choice){.key = block_number(order_of(state), LLVMGetIncomingBlock(phi, i)),
                            .value = LLVMGetIncomingValue(phi, i)};
    qsort(choices, count, sizeof *choices, compare_choices);

    struct operand *operands = nullptr;
    for (unsigned i = 0; i < count; i++) {
        if (choices[i].key < 0 || (i && choices[i].key == choices[i - 1].key))
            continue;
        struct operand operand = {0};
        uint32_t place = (uint32_t)(arrlenu(state->body.operands) + arrlenu(operands));
        if (LLVMIsAInstruction(choices[i].value))
            arrput(state->later_values, ((struct numbered_value){choices[i].value, place}));
        else
            operand = operand_for(state, choices[i].value);
        arrput(operands, operand);
    }
    struct instruction_descriptor descriptor = {.opcode = OP_phi, .type = type_of(state, phi)};
    emit(state, descriptor, 0, operands, arrlenu(operands));
    arrfree(operands);
    free(choices);
}

/* One weight per successor, in LLVM's order, or null if there are none or they are all alike. */
static uint8_t *read_weights(LLVMValueRef exit)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(exit));
    LLVMValueRef profile = LLVMGetMetadata(exit, LLVMGetMDKindIDInContext(context, "prof", 4));
    unsigned count = LLVMGetNumSuccessors(exit);
    unsigned field_count = profile ? LLVMGetMDNodeNumOperands(profile) : 0;
    if (field_count <= count)
        return nullptr;
    LLVMValueRef *fields = allocate(field_count, sizeof(LLVMValueRef));
    LLVMGetMDNodeOperands(profile, fields);
    uint8_t *weights = allocate(count, 1), least = MAX_WEIGHT, most = 0;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef field = LLVMIsAConstantInt(fields[field_count - count + i]);
        uint32_t times = field ? (uint32_t)LLVMConstIntGetZExtValue(field) : 0;
        weights[i] = (uint8_t)(31 - __builtin_clz(times | 1));
        least = weights[i] < least ? weights[i] : least;
        most = weights[i] > most ? weights[i] : most;
    }
    for (unsigned i = 0; i < count; i++)
        weights[i] -= least;
    free(fields);
    if (most > least)
        return weights;
    free(weights);
    return nullptr;
}

static void add_successor(struct body_freezer *state, unsigned position, const uint8_t *weights)
{
    struct instruction *exit = &arrlast(state->body.instructions);
    ptrdiff_t block = block_number(order_of(state), LLVMGetSuccessor(state->source, position));
    arrput(state->body.successors,
           ((struct successor){(uint32_t)block, weights ? weights[position] : 0}));
    exit->successor_count++;
    exit->descriptor.flags |= weights ? FLAG_WEIGHTED : 0;
}

static void freeze_exit(struct body_freezer *state, enum opcode opcode, LLVMValueRef operand)
{
    uint8_t *weights = opcode == OP_branch ? read_weights(state->source) : nullptr;
    emit_with(state, (struct instruction_descriptor){.opcode = opcode}, 0, &operand,
              operand != nullptr);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(state->source); i++)
        add_successor(state, i, weights);
    free(weights);
}

static void freeze_switch(struct body_freezer *state)
{
    LLVMValueRef source = state->source;
    struct instruction_descriptor descriptor = {.opcode = OP_switch,
                                                .type = type_of(state, LLVMGetOperand(source, 0))};
    unsigned count = LLVMGetNumSuccessors(source);
    struct choice *choices = allocate(count, sizeof *choices);
    choices[0].value = LLVMGetOperand(source, 0);
    for (unsigned i = 1; i < count; i++) {
        LLVMValueRef value = LLVMGetSwitchCaseValue(source, i);
        choices[i] = (struct choice){LLVMConstIntGetSExtValue(value), value, i};
    }
    qsort(choices + 1, count - 1, sizeof *choices, compare_choices);

    LLVMValueRef *operands = nullptr;
    for (unsigned i = 0; i < count; i++)
        arrput(operands, choices[i].value);
    emit_with(state, descriptor, 0, operands, count);
    uint8_t *weights = read_weights(source);
    for (unsigned i = 0; i < count; i++)
        add_successor(state, choices[i].successor, weights);
    free(weights);
    arrfree(operands);
    free(choices);
}

bool freeze_control_instruction(struct body_freezer *state)
{
    LLVMValueRef source = state->source;
    switch (LLVMGetInstructionOpcode(source)) {
    case LLVMPHI: freeze_phi(state); return true;
    case LLVMSwitch: freeze_switch(state); return true;
    case LLVMBr:
        if (LLVMIsConditional(source))
            freeze_exit(state, OP_branch, LLVMGetCondition(source));
        else
            freeze_exit(state, OP_jump, nullptr);
        return true;
    case LLVMIndirectBr:
        for (unsigned i = 0; i < LLVMGetNumSuccessors(source); i++)
            freeze_label(state->freezer, LLVMGetSuccessor(source, i));
        freeze_exit(state, OP_jump_indirect, LLVMGetOperand(source, 0));
        return true;
    case LLVMInvoke:
        if (!arrlenu(state->body.instructions)
            || !get_called_signature(&state->freezer->module, &arrlast(state->body.instructions)))
            cannot_freeze(state->freezer, "unwind edge", source);
        freeze_exit(state, OP_on_unwind, nullptr);
        return true;
    case LLVMLandingPad: return true;
    case LLVMResume:
        freeze_exit(
            state, frozen_function(state)->flags & FUNCTION_MAY_UNWIND ? OP_unwind : OP_unreachable,
            nullptr);
        return true;
    default: return false;
    }
}
