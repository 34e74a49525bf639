/* Terminators. */
#include "support/base/containers.h"
#include "translate/llvm/lower/lowering.h"

enum { UNLIKELY_WEIGHT = 0, LIKELY_WEIGHT = 20 };

static void set_weights(const struct lowering *unit, LLVMValueRef terminator,
                        const struct successor *successors, uint32_t count)
{
    static const char label[] = "branch_weights";
    LLVMMetadataRef *fields = nullptr;
    arrput(fields, LLVMMDStringInContext2(unit->context, label, sizeof label - 1));
    for (uint32_t i = 0; i < count; i++)
        arrput(fields,
               LLVMValueAsMetadata(
                   lower_integer(unit, SCALAR_I32, UINT64_C(1) << successors[i].weight)));
    LLVMMetadataRef node = LLVMMDNodeInContext2(unit->context, fields, count + 1);
    LLVMSetMetadata(terminator, LLVMGetMDKindIDInContext(unit->context, "prof", 4),
                    LLVMMetadataAsValue(unit->context, node));
    arrfree(fields);
}

static void build_unlikely_branch(const struct lowering *unit, LLVMValueRef condition,
                                  LLVMBasicBlockRef unlikely, LLVMBasicBlockRef likely)
{
    static const struct successor weights[] = {{.weight = UNLIKELY_WEIGHT},
                                               {.weight = LIKELY_WEIGHT}};
    set_weights(unit, LLVMBuildCondBr(unit->builder, condition, unlikely, likely), weights, 2);
}

LLVMBasicBlockRef add_next_block(const struct lowering *unit)
{
    LLVMBasicBlockRef next = LLVMCreateBasicBlockInContext(unit->context, "");
    LLVMInsertExistingBasicBlockAfterInsertBlock(unit->builder, next);
    return next;
}

void build_unlikely_exit(struct function_lowering *state, LLVMValueRef condition,
                         LLVMBasicBlockRef unlikely)
{
    const struct lowering *unit = state->unit;
    LLVMBasicBlockRef continuation = add_next_block(unit);
    build_unlikely_branch(unit, condition, unlikely, continuation);
    LLVMPositionBuilderAtEnd(unit->builder, continuation);
}

/* `value` is null if there is none. */
static void build_return(const struct function_lowering *state, LLVMValueRef value,
                         bool is_unwinding)
{
    const struct lowering *unit = state->unit;
    struct type type = get_signature(unit->module, state->function)->result;
    if (value && is_result_indirect(unit, type)) {
        store_vector(unit, LLVMGetParam(state->output, 0), value, type);
        value = nullptr;
    }
    if (returns_unwind_flag(unit->module, state->function)) {
        LLVMValueRef aggregate =
            LLVMGetPoison(LLVMGetReturnType(LLVMGlobalGetValueType(state->output)));
        aggregate = LLVMBuildInsertValue(unit->builder, aggregate,
                                         lower_integer(unit, SCALAR_I1, is_unwinding), 0, "");
        value = value ? LLVMBuildInsertValue(unit->builder, aggregate, value, 1, "") : aggregate;
    }
    if (value)
        LLVMBuildRet(unit->builder, value);
    else
        LLVMBuildRetVoid(unit->builder);
}

LLVMBasicBlockRef get_unwind_exit(struct function_lowering *state)
{
    if (!state->unwind_exit) {
        LLVMBuilderRef builder = state->unit->builder;
        LLVMBasicBlockRef current_block = LLVMGetInsertBlock(builder);
        state->unwind_exit = LLVMAppendBasicBlockInContext(state->unit->context, state->output, "");
        LLVMPositionBuilderAtEnd(builder, state->unwind_exit);
        build_return(state, nullptr, true);
        LLVMPositionBuilderAtEnd(builder, current_block);
    }
    return state->unwind_exit;
}

/* Records the current block as the source of successor edge `index`, and returns its target. */
static LLVMBasicBlockRef record_successor_edge(const struct function_lowering *state,
                                               uint32_t index)
{
    state->edge_sources[state->instruction->first_successor + index] =
        LLVMGetInsertBlock(state->unit->builder);
    return state->blocks[get_successors(state->body, state->instruction)[index].block];
}

void lower_terminator(struct function_lowering *state)
{
    const struct instruction *instruction = state->instruction;
    LLVMBuilderRef builder = state->unit->builder;
    LLVMValueRef *operands = state->operands, terminator = nullptr;
    uint32_t count = instruction->successor_count;
    switch (instruction->descriptor.opcode) {
    case OP_jump: LLVMBuildBr(builder, record_successor_edge(state, 0)); break;
    case OP_branch:
        terminator = LLVMBuildCondBr(builder, operands[0], record_successor_edge(state, 0),
                                     record_successor_edge(state, 1));
        break;
    case OP_switch:
        terminator =
            LLVMBuildSwitch(builder, operands[0], record_successor_edge(state, 0), count - 1);
        for (uint32_t i = 1; i < count; i++)
            LLVMAddCase(terminator, operands[i], record_successor_edge(state, i));
        break;
    case OP_jump_indirect:
        terminator = LLVMBuildIndirectBr(builder, operands[0], count);
        for (uint32_t i = 0; i < count; i++) {
            LLVMBlockAddress(state->output, record_successor_edge(state, i));
            LLVMAddDestination(terminator, record_successor_edge(state, i));
        }
        break;
    case OP_on_unwind:
        state->has_unwind_edge = true;
        build_unlikely_branch(state->unit, state->unwind_flag, record_successor_edge(state, 1),
                              record_successor_edge(state, 0));
        break;
    case OP_unwind: build_return(state, nullptr, true); break;
    case OP_return:
        if (!state->has_returned)
            build_return(state, instruction->operand_count ? operands[0] : nullptr, false);
        state->has_returned = false;
        break;
    default:
        /* In code compiled with -fno-exceptions, release 0.1.0 ends inlined cleanups with
         * `unreachable` in place of `unwind`. LLVM would delete the test that leads there. */
        if (state->has_unwind_edge && !(state->function->flags & FUNCTION_MAY_UNWIND))
            lower_trap(state->unit);
        LLVMBuildUnreachable(builder);
    }
    if (instruction->descriptor.flags & FLAG_WEIGHTED)
        set_weights(state->unit, terminator, get_successors(state->body, instruction), count);
}
