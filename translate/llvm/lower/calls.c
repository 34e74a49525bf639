/* Calls of the program's functions, of the runtime and of intrinsics. */
#include "support/base/containers.h"
#include "support/llvm/helpers.h"
#include "translate/common/symbol_names.h"
#include "translate/llvm/lower/lowering.h"
#include "translate/llvm/rewrite.h"

static LLVMTypeRef get_call_type(LLVMTypeRef result, const LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef *parameters = nullptr;
    for (unsigned i = 0; i < count; i++)
        arrput(parameters, LLVMTypeOf(arguments[i]));
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    arrfree(parameters);
    return type;
}

static LLVMValueRef call_function(const struct lowering *unit, LLVMValueRef function,
                                  LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef call = LLVMBuildCall2(unit->builder, LLVMGlobalGetValueType(function), function,
                                       arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

LLVMValueRef call_intrinsic(const struct lowering *unit, const char *name, LLVMTypeRef *overloads,
                            size_t overload_count, LLVMValueRef *arguments, unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (!LLVMIntrinsicIsOverloaded(id)) /* That differs between releases of LLVM. */
        overload_count = 0;
    return call_function(unit,
                         LLVMGetIntrinsicDeclaration(unit->output, id, overloads, overload_count),
                         arguments, count);
}

LLVMValueRef read_pointer_register(const struct lowering *unit, const char *intrinsic)
{
    LLVMTypeRef type = unit->scalars[SCALAR_PTR];
    return LLVMBuildPtrToInt(unit->builder, call_intrinsic(unit, intrinsic, &type, 1, nullptr, 0),
                             unit->scalars[SCALAR_I32], "");
}

LLVMValueRef call_runtime(const struct lowering *unit, const char *symbol, LLVMTypeRef result,
                          LLVMValueRef *arguments, unsigned count,
                          enum primitive_behaviour behaviour)
{
    enum { READS_ONLY_ARGUMENTS = 1 }; /* As LLVM packs its memory attribute. */
    LLVMValueRef function = LLVMGetNamedFunction(unit->output, symbol);
    if (function)
        return call_function(unit, function, arguments, count);

    function = LLVMAddFunction(unit->output, symbol, get_call_type(result, arguments, count));
    LLVMSetVisibility(function, LLVMHiddenVisibility);
    add_function_attribute(unit, function, "nounwind");
    if (behaviour == PRIMITIVE_NO_RETURN) {
        add_function_attribute(unit, function, "noreturn");
        add_function_attribute(unit, function, "cold");
    } else if (behaviour == PRIMITIVE_RETURNS_TWICE) {
        add_function_attribute(unit, function, "returns_twice");
    } else if (behaviour == PRIMITIVE_ONLY_READS) {
        add_function_attribute(unit, function, "willreturn");
        LLVMAddAttributeAtIndex(function, FUNCTION_ATTRIBUTE_INDEX,
                                make_attribute(unit, "memory", READS_ONLY_ARGUMENTS));
    }
    return call_function(unit, function, arguments, count);
}

void prevent_merging(const struct lowering *unit, LLVMValueRef call)
{
    LLVMAddCallSiteAttribute(call, FUNCTION_ATTRIBUTE_INDEX, make_attribute(unit, "nomerge", 0));
}

/* Inline, so that the address that the kernel reports is the program's. */
LLVMValueRef lower_trap(const struct lowering *unit)
{
    LLVMValueRef call = build_assembly(unit->builder, unit->machine->settings->trap_instruction,
                                       "~{memory}", nullptr, true);
    prevent_merging(unit, call);
    return call;
}

LLVMValueRef lower_import(struct function_lowering *state)
{
    const struct lowering *unit = state->unit;
    const struct instruction *instruction = state->instruction;
    enum primitive_behaviour behaviour = PRIMITIVE_ORDINARY;
    struct symbol_name symbol;
    if (instruction->descriptor.opcode == OP_syscall) {
        symbol = get_symbol_name(SYMBOL_SYSCALL, instruction->immediate);
    } else if (instruction->immediate == PRIMITIVE_trap) {
        return lower_trap(unit);
    } else if (instruction->immediate == PRIMITIVE_memcmp) {
        /* Under its own name and with the target's size_t, LLVM inlines short comparisons. */
        symbol = (struct symbol_name){"memcmp"};
        behaviour = PRIMITIVE_ONLY_READS;
        if (unit->machine->settings->pointers == POINTERS_WIDENED)
            state->operands[2] =
                LLVMBuildZExt(unit->builder, state->operands[2], unit->scalars[SCALAR_I64], "");
    } else {
        symbol = get_symbol_name(SYMBOL_PRIMITIVE, instruction->immediate);
        behaviour = find_primitive(instruction->immediate)->behaviour;
    }
    return call_runtime(unit, symbol.string, lower_type(unit, get_result_type(instruction)),
                        state->operands, instruction->operand_count, behaviour);
}

/* The callee may see a pointer where the caller sees an i32, and the other way round. In a 64-bit
 * register a pointer has a clear upper half and an i32 need not, so every such argument is passed
 * as a pointer and such a result is taken as an i32. */
static LLVMValueRef build_indirect_call(const struct function_lowering *state,
                                        LLVMValueRef *arguments)
{
    const struct lowering *unit = state->unit;
    const struct instruction *instruction = state->instruction;
    struct type result = instruction->descriptor.type;
    unsigned count = (unsigned)arrlenu(arguments);
    if (unit->machine->settings->pointers != POINTERS_NATIVE
        && !(instruction->descriptor.flags & FLAG_MUST_TAIL)) {
        if (result.scalar == SCALAR_PTR)
            result.scalar = SCALAR_I32;
        for (unsigned i = 0; i < count; i++)
            if (LLVMTypeOf(arguments[i]) == unit->scalars[SCALAR_I32])
                arguments[i] =
                    LLVMBuildIntToPtr(unit->builder, arguments[i], unit->scalars[SCALAR_PTR], "");
    }
    LLVMTypeRef result_type =
        lower_result_type(unit, result, returns_unwind_flag(unit->module, nullptr));
    return LLVMBuildCall2(unit->builder, get_call_type(result_type, arguments, count),
                          state->operands[0], arguments, count, "");
}

/* Whether the next instruction returns the result of `call` unchanged, with the unwind flag. */
static bool is_result_forwarded(const struct function_lowering *state, LLVMValueRef call)
{
    const struct instruction *next = state->instruction + 1;
    if (next->descriptor.opcode != OP_return
        || is_result_indirect(state->unit, state->instruction->descriptor.type)
        || LLVMTypeOf(call) != LLVMGetReturnType(LLVMGlobalGetValueType(state->output)))
        return false;
    const struct operand *result = get_operands(state->body, next);
    return !result || (result->kind == OPERAND_VALUE && result->index == arrlenu(state->values));
}

static LLVMBasicBlockRef build_trap_block(const struct function_lowering *state)
{
    const struct lowering *unit = state->unit;
    LLVMBasicBlockRef current_block = LLVMGetInsertBlock(unit->builder);
    LLVMBasicBlockRef trap = LLVMAppendBasicBlockInContext(unit->context, state->output, "");
    LLVMPositionBuilderAtEnd(unit->builder, trap);
    lower_trap(unit);
    LLVMBuildUnreachable(unit->builder);
    LLVMPositionBuilderAtEnd(unit->builder, current_block);
    return trap;
}

static void test_unwind_flag(struct function_lowering *state, LLVMValueRef call,
                             enum unwind_action action)
{
    const struct lowering *unit = state->unit;
    state->unwind_flag = action == UNWIND_IGNORE
        ? lower_integer(unit, SCALAR_I1, false)
        : LLVMBuildExtractValue(unit->builder, call, 0, "");
    if (action == UNWIND_PROPAGATE)
        build_unlikely_exit(state, state->unwind_flag, get_unwind_exit(state));
    else if (action == UNWIND_TRAP)
        build_unlikely_exit(state, state->unwind_flag, build_trap_block(state));
}

LLVMValueRef lower_call(struct function_lowering *state)
{
    struct lowering *unit = state->unit;
    const struct instruction *instruction = state->instruction;
    enum instruction_flag flags = instruction->descriptor.flags;
    struct type type = instruction->descriptor.type;
    const struct function *callee = instruction->descriptor.opcode == OP_call
        ? &unit->module->functions[instruction->immediate]
        : nullptr;
    struct call_arguments arguments = pass_arguments(state, state->operands + !callee);
    if (!(flags & FLAG_MUST_TAIL))
        probe_arguments(unit, arguments.values);
    LLVMValueRef call = callee
        ? call_function(unit, lower_function(unit, instruction->immediate), arguments.values,
                        (unsigned)arrlenu(arguments.values))
        : build_indirect_call(state, arguments.values);
    LLVMValueRef result_buffer = is_result_indirect(unit, type) ? arguments.values[0] : nullptr;
    arrfree(arguments.values);
    if (flags & (FLAG_TAIL | FLAG_MUST_TAIL) && !arguments.uses_frame)
        LLVMSetTailCallKind(
            call, flags & FLAG_MUST_TAIL ? LLVMTailCallKindMustTail : LLVMTailCallKindTail);

    enum unwind_action action = get_unwind_action(unit->module, state->function, instruction);
    bool has_flag = returns_unwind_flag(unit->module, callee);
    if (has_flag && action != UNWIND_TRAP && is_result_forwarded(state, call)) {
        state->has_returned = true;
        return LLVMBuildRet(unit->builder, call);
    }
    LLVMValueRef result = call;
    if (result_buffer)
        result = load_vector(unit, result_buffer, type);
    else if (has_flag && type.scalar)
        result = LLVMBuildExtractValue(unit->builder, call, 1, "");
    test_unwind_flag(state, call, action);
    if (type.scalar == SCALAR_PTR)
        result = LLVMBuildIntToPtr(unit->builder, result, unit->scalars[SCALAR_PTR], "");
    return result;
}
