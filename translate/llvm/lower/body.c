/* A function's blocks and values. */
#include "abi/flow.h"
#include "support/base/containers.h"
#include "support/llvm/mapping.h"
#include "translate/llvm/lower/lowering.h"

struct lowered_block {
    const struct instruction *first, *terminator;
    uint32_t first_value;
};

LLVMValueRef lower_operand(struct function_lowering *state, struct operand operand,
                           struct type type)
{
    return operand.kind == OPERAND_VALUE ? state->values[operand.index]
                                         : lower_constant(state->unit, operand, type);
}

void apply_flags(LLVMValueRef value, enum instruction_flag flags)
{
    if (!flags || !LLVMIsAInstruction(value)) /* The builder folds constants. */
        return;
    for (size_t i = 0; i < LLVM_FLAG_COUNT; i++)
        if (flags & llvm_flags[i].flag)
            llvm_flags[i].set(value, true);
    if (flags & MATH_FLAGS)
        LLVMSetFastMathFlags(value, get_llvm_math_flags(flags));
}

static LLVMValueRef lower_instruction(struct function_lowering *state)
{
    const struct instruction *instruction = state->instruction;
    if (instruction->descriptor.opcode == OP_phi)
        return LLVMBuildPhi(state->unit->builder,
                            lower_type(state->unit, instruction->descriptor.type), "");
    arrsetlen(state->operands, instruction->operand_count);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        state->operands[i] = lower_operand(state, get_operands(state->body, instruction)[i],
                                           get_operand_type(state->unit->module, instruction, i));
    if (get_instruction_kind(instruction)->terminator) {
        lower_terminator(state);
        return nullptr;
    }
    switch (instruction->descriptor.opcode) {
    case OP_call:
    case OP_call_indirect: return lower_call(state);
    case OP_syscall:
    case OP_primitive: return lower_import(state);
    default: break;
    }
    LLVMValueRef result = lower_memory(state);
    return result ? result : lower_arithmetic(state);
}

/* LLVM requires an entry for every edge, even several from one block. */
static void complete_phis(struct function_lowering *state, struct lowered_block *blocks)
{
    struct flow flow = find_flow(state->body);
    for (uint32_t from = 0; from < state->body->block_count; from++)
        for (uint32_t i = 0; i < blocks[from].terminator->successor_count; i++) {
            uint32_t to = get_successors(state->body, blocks[from].terminator)[i].block;
            const struct instruction *phis = blocks[to].first;
            uint32_t index = phis->descriptor.opcode == OP_phi
                ? get_predecessor_index(&flow, (struct edge){from, to})
                : 0;
            for (uint32_t j = 0; phis[j].descriptor.opcode == OP_phi; j++) {
                LLVMValueRef value = lower_operand(
                    state, get_operands(state->body, &phis[j])[index], phis[j].descriptor.type);
                LLVMAddIncoming(state->values[blocks[to].first_value + j], &value,
                                &state->edge_sources[blocks[from].terminator->first_successor + i],
                                1);
            }
        }
    free_flow(&flow);
}

void lower_body(struct lowering *unit, uint32_t index, LLVMBasicBlockRef *blocks)
{
    const struct function *function = &unit->module->functions[index];
    struct function_lowering state = {.unit = unit,
                                      .function = function,
                                      .body = &function->body,
                                      .output = lower_function(unit, index),
                                      .blocks = blocks};
    /* On ARM it would not save its return address, and a backtrace from abort would end there. */
    LLVMRemoveEnumAttributeAtIndex(state.output, FUNCTION_ATTRIBUTE_INDEX,
                                   get_llvm_attribute_kind("noreturn"));
    LLVMSetCurrentDebugLocation2(unit->builder, nullptr);
    LLVMPositionBuilderAtEnd(unit->builder, blocks[0]);
    receive_parameters(&state);
    if (unit->debug_lists)
        begin_function_debug_info(&state, index);
    else
        begin_function_address_map(&state);

    struct lowered_block *lowered = allocate(state.body->block_count, sizeof *lowered);
    state.edge_sources = allocate(arrlenu(state.body->successors), sizeof(LLVMBasicBlockRef));
    state.instruction = state.body->instructions;
    for (uint32_t block = 0; block < state.body->block_count; block++) {
        LLVMPositionBuilderAtEnd(unit->builder, blocks[block]);
        lowered[block].first = state.instruction;
        lowered[block].first_value = (uint32_t)arrlenu(state.values);
        do {
            (unit->debug_lists ? set_source_location : set_instruction_location)(&state);
            LLVMValueRef result = lower_instruction(&state);
            if (get_result_type(state.instruction).scalar)
                arrput(state.values, result);
            lowered[block].terminator = state.instruction++;
        } while (!get_instruction_kind(lowered[block].terminator)->terminator);
    }
    complete_phis(&state, lowered);
    free(lowered);
    free(state.edge_sources);
    arrfree(state.values);
    arrfree(state.operands);
    hmfree(state.parameter_buffers);
}
