/* A function's values, and the instructions that only compute. */
#include "finalize/freeze/body.h"

#include "support/base/containers.h"
#include "support/llvm/mapping.h"

struct type type_of(const struct body_freezer *state, LLVMValueRef value)
{
    return freeze_type(state->freezer, LLVMTypeOf(value), state->source);
}

struct operand operand_for(struct body_freezer *state, LLVMValueRef value)
{
    ptrdiff_t known = hmgeti(state->values, value);
    if (known >= 0)
        return state->values[known].value;
    if (!LLVMIsAConstant(value))
        cannot_freeze(state->freezer, "operand", state->source);
    struct operand constant = freeze_constant(state->freezer, value);
    if (constant.kind == OPERAND_LABEL)
        frozen_function(state)->flags |= FUNCTION_USES_LABELS;
    return constant;
}

struct operand emit(struct body_freezer *state, struct instruction_descriptor descriptor,
                    uint32_t immediate, const struct operand *operands, size_t count)
{
    struct instruction instruction = {
        .descriptor = descriptor,
        .immediate = immediate,
        .first_operand = (uint32_t)arrlenu(state->body.operands),
        .operand_count = (uint32_t)count,
        .first_successor = (uint32_t)arrlenu(state->body.successors),
    };
    arrput(state->body.instructions, instruction);
    arrput(state->origins, state->source);
    for (size_t i = 0; i < count; i++)
        arrput(state->body.operands, operands[i]);
    state->freezer->module.features |= get_required_features(&descriptor);

    struct operand result = {.kind = OPERAND_VALUE, .index = state->value_count};
    if (get_result_type(&instruction).scalar) {
        hmput(state->values, state->source, result);
        state->value_count++;
    }
    return result;
}

struct operand emit_with(struct body_freezer *state, struct instruction_descriptor descriptor,
                         uint32_t immediate, const LLVMValueRef *operands, size_t count)
{
    struct operand *frozen = allocate(count, sizeof *frozen);
    /* Last first, as the writer goes, so that new symbols are numbered in its order. */
    for (size_t i = count; i-- > 0;)
        frozen[i] = operand_for(state, operands[i]);
    struct operand result = emit(state, descriptor, immediate, frozen, count);
    free(frozen);
    return result;
}

struct operand emit_direct(struct body_freezer *state, struct instruction_descriptor descriptor,
                           uint32_t immediate, size_t count)
{
    LLVMValueRef *operands = allocate(count, sizeof(LLVMValueRef));
    for (unsigned i = 0; i < count; i++)
        operands[i] = LLVMGetOperand(state->source, i);
    struct operand result = emit_with(state, descriptor, immediate, operands, count);
    free(operands);
    return result;
}

enum instruction_flag source_flags(const struct body_freezer *state, enum opcode opcode)
{
    enum instruction_flag flags = 0;
    for (size_t i = 0; i < LLVM_FLAG_COUNT; i++)
        if (instruction_kinds[opcode].flags & llvm_flags[i].flag
            && llvm_flags[i].get(state->source))
            flags |= llvm_flags[i].flag;
    return flags;
}

enum instruction_flag source_math_flags(const struct body_freezer *state)
{
    return LLVMCanValueUseFastMathFlags(state->source)
        ? get_module_math_flags(LLVMGetFastMathFlags(state->source))
        : 0;
}

static uint8_t condition_of(LLVMValueRef comparison)
{
    if (LLVMIsAFCmpInst(comparison))
        return (uint8_t)LLVMGetFCmpPredicate(comparison);
    uint8_t condition = 0;
    while (llvm_integer_conditions[condition] != LLVMGetICmpPredicate(comparison))
        condition++;
    return condition;
}

static bool freeze_plain_instruction(struct body_freezer *state)
{
    LLVMValueRef source = state->source;
    struct instruction_descriptor descriptor = {0};
    while (llvm_operations[descriptor.opcode].opcode != LLVMGetInstructionOpcode(source))
        if (++descriptor.opcode == OPCODE_COUNT)
            return false;

    const struct instruction_kind *kind = &instruction_kinds[descriptor.opcode];
    size_t count = (size_t)LLVMGetNumOperands(source);
    if (kind->types)
        descriptor.type =
            type_of(state, kind->result != 'T' && count ? LLVMGetOperand(source, 0) : source);
    if (kind->seconds)
        descriptor.second = type_of(state, LLVMGetOperand(source, 0));
    if (kind->variants)
        descriptor.variant = condition_of(source);
    descriptor.flags =
        source_flags(state, descriptor.opcode) | (kind->flags & source_math_flags(state));

    /* An index into a vector may have any width in LLVM. */
    LLVMValueRef operands[3];
    for (unsigned i = 0; i < count; i++)
        operands[i] = LLVMGetOperand(source, i);
    if (descriptor.opcode != OP_get_lane && descriptor.opcode != OP_set_lane) {
        emit_with(state, descriptor, 0, operands, count);
        return true;
    }
    struct operand frozen[3];
    for (unsigned i = 0; i < count; i++)
        frozen[i] = operand_for(state, operands[i]);
    struct instruction_descriptor resize = {.type = make_scalar_type(SCALAR_I32),
                                            .second = type_of(state, operands[count - 1])};
    resize.opcode = resize.second.scalar == SCALAR_I64 ? OP_truncate : OP_zero_extend;
    struct operand *lane = &frozen[count - 1];
    if (LLVMIsAConstantInt(operands[count - 1]))
        lane->addend = sign_extend(LLVMConstIntGetZExtValue(operands[count - 1]), SCALAR_I32);
    else if (resize.second.scalar != SCALAR_I32)
        *lane = emit(state, resize, 0, lane, 1);
    emit(state, descriptor, 0, frozen, count);
    return true;
}

static void freeze_shuffle(struct body_freezer *state)
{
    LLVMValueRef source = state->source;
    struct operand *operands = nullptr;
    for (unsigned i = 0; i < 2; i++)
        arrput(operands, operand_for(state, LLVMGetOperand(source, i)));
    for (unsigned i = 0; i < LLVMGetNumMaskElements(source); i++) {
        struct operand choice = {.kind = OPERAND_CONSTANT, .addend = LLVMGetMaskValue(source, i)};
        arrput(operands, choice.addend < 0 ? (struct operand){.kind = OPERAND_UNDEFINED} : choice);
    }
    struct instruction_descriptor descriptor = {.opcode = OP_shuffle,
                                                .type = type_of(state, source),
                                                .second =
                                                    type_of(state, LLVMGetOperand(source, 0))};
    emit(state, descriptor, 0, operands, arrlenu(operands));
    arrfree(operands);
}

static void freeze_instruction(struct body_freezer *state)
{
    if (LLVMIsACallInst(state->source) || LLVMIsAInvokeInst(state->source))
        freeze_call(state);
    if (LLVMIsAShuffleVectorInst(state->source))
        freeze_shuffle(state);
    else if (!LLVMIsACallInst(state->source) && !freeze_memory_instruction(state)
             && !freeze_control_instruction(state) && !freeze_plain_instruction(state))
        cannot_freeze(state->freezer, "instruction", state->source);
}

static void freeze_mixed_vector(struct body_freezer *state, LLVMValueRef vector)
{
    state->source = vector;
    struct instruction_descriptor descriptor = {.opcode = OP_vector,
                                                .type = type_of(state, vector)};
    LLVMValueRef *lanes = nullptr;
    for (unsigned i = 0; i < descriptor.type.lanes; i++)
        arrput(lanes, LLVMGetAggregateElement(vector, i));
    emit_with(state, descriptor, 0, lanes, descriptor.type.lanes);
    arrfree(lanes);
}

/* A constant vector with differing lanes is an instruction, which goes first in the function. */
static void prepare_for(struct body_freezer *state, LLVMValueRef instruction)
{
    state->marked_slot_count += is_slot_worth_marking(state, instruction);
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
        if (is_mixed_vector(operand) && hmgeti(state->values, operand) < 0)
            freeze_mixed_vector(state, operand);
    }
}

void freeze_body(struct freezer *freezer, uint32_t number)
{
    struct body_freezer state = {.freezer = freezer, .number = number};
    freezer->current = freezer->functions[number].function;
    for (LLVMValueRef each = LLVMGetFirstParam(freezer->current); each;
         each = LLVMGetNextParam(each)) {
        struct operand parameter = {.kind = OPERAND_VALUE, .index = state.value_count++};
        hmput(state.values, each, parameter);
    }

    LLVMBasicBlockRef *blocks = order_of(&state)->blocks;
    LLVMValueRef *instructions = nullptr;
    for (size_t i = 0; i < arrlenu(blocks); i++)
        for (LLVMValueRef each = LLVMGetFirstInstruction(blocks[i]); each;
             each = LLVMGetNextInstruction(each)) {
            arrput(instructions, each);
            prepare_for(&state, each);
        }
    for (size_t i = 0; i < arrlenu(instructions); i++) {
        state.source = instructions[i];
        freeze_instruction(&state);
    }
    for (size_t i = 0; i < arrlenu(state.later_values); i++)
        state.body.operands[state.later_values[i].value] =
            operand_for(&state, state.later_values[i].key);

    state.body.block_count = (uint32_t)arrlenu(blocks);
    state.body.labels = frozen_function(&state)->body.labels;
    frozen_function(&state)->body = state.body;
    freezer->functions[number].values = state.values;
    freezer->functions[number].origins = state.origins;
    arrfree(instructions);
    arrfree(state.later_values);
}
