#include "finalize/ir/signatures.h"

enum result_form { RESULT_KEPT, RESULT_ONE_PART, RESULT_PACKED, RESULT_IN_MEMORY };

struct signature {
    const struct representation *representation;
    LLVMTypeRef old_result, type;
    enum result_form form;
    LLVMTypeRef record; /* A struct of the result's parts. */
    int *origins;
};

static LLVMTypeRef plan_result(const struct pexe_context *ctx, struct signature *signature)
{
    if (!signature->representation->applies_to(ctx, signature->old_result))
        return signature->old_result;
    LLVMTypeRef *parts = signature->representation->part_types(ctx, signature->old_result);
    unsigned count = (unsigned)arrlenu(parts);
    signature->record = LLVMStructTypeInContext(ctx->llvm, parts, count, false);
    uint64_t bits = 0;
    bool are_numbers = true;
    for (unsigned i = 0; i < count; i++) {
        bits += LLVMSizeOfTypeInBits(ctx->layout, parts[i]);
        are_numbers &= is_real(parts[i]) || is_kind(parts[i], LLVMIntegerTypeKind);
    }
    arrfree(parts);

    if (count == 1) {
        signature->form = RESULT_ONE_PART;
        return member_type(signature->record, 0);
    }
    bool fits = are_numbers && bits <= signature->representation->packed_bits;
    signature->form = fits ? RESULT_PACKED : RESULT_IN_MEMORY;
    return fits ? integer_type(ctx, bits <= 32 ? 32 : 64) : LLVMVoidTypeInContext(ctx->llvm);
}

static struct signature plan(const struct pexe_context *ctx,
                             const struct representation *representation, LLVMTypeRef old)
{
    struct signature signature = {representation, LLVMGetReturnType(old), .form = RESULT_KEPT};
    LLVMTypeRef result = plan_result(ctx, &signature);
    LLVMTypeRef *old_parameters = parameter_types(old), *parameters = nullptr;
    if (signature.form == RESULT_IN_MEMORY) {
        arrput(parameters, pointer_type(ctx));
        arrput(signature.origins, NO_ORIGIN);
    }
    for (int i = 0; i < arrlen(old_parameters); i++) {
        if (!representation->applies_to(ctx, old_parameters[i])) {
            arrput(parameters, old_parameters[i]);
            arrput(signature.origins, i);
            continue;
        }
        LLVMTypeRef *parts = representation->part_types(ctx, old_parameters[i]);
        for (size_t j = 0; j < arrlenu(parts); j++) {
            arrput(parameters, parts[j]);
            arrput(signature.origins, NO_ORIGIN);
        }
        arrfree(parts);
    }
    signature.type = LLVMFunctionType(result, parameters, (unsigned)arrlenu(parameters),
                                      LLVMIsFunctionVarArg(old));
    arrfree(old_parameters);
    arrfree(parameters);
    return signature;
}

static struct place build_part_place(struct pexe_context *ctx, const struct signature *signature,
                                     LLVMValueRef memory, unsigned index)
{
    struct place record = {memory, LLVMABIAlignmentOfType(ctx->layout, signature->record), false};
    return build_offset(ctx, record, member_offset(ctx, signature->record, index));
}

/* Returns what the function now returns, or null for nothing. */
static LLVMValueRef send_result(struct pexe_context *ctx, const struct signature *signature,
                                LLVMValueRef function, LLVMValueRef value, bool is_signed)
{
    LLVMValueRef *parts = signature->representation->split(ctx, value, is_signed), sent = nullptr;
    LLVMTypeRef packed = LLVMGetReturnType(signature->type);
    if (signature->form != RESULT_IN_MEMORY)
        sent = signature->form == RESULT_ONE_PART ? parts[0] : LLVMConstNull(packed);
    for (unsigned i = 0, at = 0; signature->form != RESULT_ONE_PART && i < arrlenu(parts); i++) {
        if (signature->form == RESULT_IN_MEMORY) {
            LLVMValueRef memory = LLVMGetParam(function, 0);
            build_store(ctx, parts[i], build_part_place(ctx, signature, memory, i));
            continue;
        }
        /* Poison in one part must not spread to the others. */
        LLVMValueRef bits = build_bits_of(ctx, LLVMBuildFreeze(ctx->builder, parts[i], ""));
        bits = build_with(ctx, LLVMShl, build_resize(ctx, bits, packed, false), at);
        sent = build_binary(ctx, LLVMOr, sent, bits);
        at += lane_bits(ctx, LLVMTypeOf(parts[i]));
    }
    arrfree(parts);
    return sent;
}

static LLVMValueRef receive_result(struct pexe_context *ctx, const struct signature *signature,
                                   LLVMValueRef call)
{
    LLVMValueRef *parts = nullptr;
    for (unsigned i = 0, at = 0; i < member_count(signature->record); i++) {
        LLVMTypeRef type = member_type(signature->record, i);
        LLVMValueRef part = call;
        if (signature->form == RESULT_IN_MEMORY) {
            part =
                build_load(ctx, type, build_part_place(ctx, signature, LLVMGetOperand(call, 0), i));
        } else if (signature->form == RESULT_PACKED) {
            part = build_resize(ctx, build_with(ctx, LLVMLShr, call, at),
                                integer_type(ctx, lane_bits(ctx, type)), false);
            part = build_bitcast(ctx, part, type);
            at += lane_bits(ctx, type);
        }
        arrput(parts, part);
    }
    LLVMValueRef result = signature->representation->join(ctx, signature->old_result, parts);
    arrfree(parts);
    return result;
}

static void join_parameters(struct pexe_context *ctx, const struct signature *signature,
                            LLVMValueRef old, LLVMValueRef function)
{
    LLVMValueRef *parameters = parameters_of(function);
    size_t next = signature->form == RESULT_IN_MEMORY;
    position_at_entry(ctx, function);
    for (unsigned i = 0; i < LLVMCountParams(old); i++) {
        LLVMValueRef parameter = LLVMGetParam(old, i);
        LLVMTypeRef type = LLVMTypeOf(parameter);
        if (!signature->representation->applies_to(ctx, type)) {
            replace_parameter(parameter, parameters[next++]);
            continue;
        }
        LLVMTypeRef *parts = signature->representation->part_types(ctx, type);
        LLVMReplaceAllUsesWith(
            parameter,
            signature->representation->join(ctx, type, parts ? parameters + next : nullptr));
        next += arrlenu(parts);
        arrfree(parts);
    }
    arrfree(parameters);
}

static void convert_function(struct pexe_context *ctx, const struct signature *signature,
                             LLVMValueRef old)
{
    LLVMValueRef function = retype_function(ctx, old, signature->type, signature->origins);
    bool is_signed = find_attribute(old, LLVMAttributeReturnIndex, "signext");
    join_parameters(ctx, signature, old, function);
    if (signature->form == RESULT_IN_MEMORY)
        note_stack_argument(function);
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (is_must_tail_call(instruction) && is_external_call(instruction))
            LLVMSetTailCallKind(instruction, LLVMTailCallKindNone);
        if (!LLVMIsAReturnInst(instruction) || signature->form == RESULT_KEPT)
            continue;
        LLVMValueRef value = LLVMGetOperand(instruction, 0);
        if (is_must_tail_call(value))
            continue; /* It changes along with the call. */
        position_before(ctx, instruction);
        LLVMBuildRet(ctx->builder, send_result(ctx, signature, function, value, is_signed));
        LLVMInstructionEraseFromParent(instruction);
    }
    LLVMDeleteFunction(old);
}

static LLVMValueRef build_converted_call(struct pexe_context *ctx, struct signature *signature,
                                         LLVMValueRef call)
{
    const struct representation *representation = signature->representation;
    LLVMValueRef *arguments = nullptr;
    if (signature->form == RESULT_IN_MEMORY)
        arrput(arguments,
               is_must_tail_call(call) ? LLVMGetParam(get_parent_function(call), 0)
                                       : build_local(ctx, signature->record, 1).address);
    unsigned fixed = LLVMCountParamTypes(LLVMGetCalledFunctionType(call));
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (i >= fixed)
            arrput(signature->origins, (int)i);
        if (i >= fixed || !representation->applies_to(ctx, LLVMTypeOf(argument))) {
            arrput(arguments, argument);
            continue;
        }
        LLVMValueRef *parts =
            representation->split(ctx, argument, find_attribute(call, PARAMETER(i), "signext"));
        for (size_t j = 0; j < arrlenu(parts); j++)
            arrput(arguments, parts[j]);
        arrfree(parts);
    }
    LLVMValueRef converted = build_call_like(ctx, call, signature->type, LLVMGetCalledValue(call),
                                             arguments, signature->origins);
    arrfree(arguments);
    if (signature->form == RESULT_IN_MEMORY)
        note_stack_argument(converted);
    return converted;
}

static void convert_call(struct pexe_context *ctx, struct signature *signature, LLVMValueRef call)
{
    position_before(ctx, call);
    LLVMValueRef result = build_converted_call(ctx, signature, call);
    if (signature->form == RESULT_KEPT) {
        replace_instruction(call, result);
        return;
    }
    if (is_must_tail_call(call)) {
        LLVMInstructionEraseFromParent(LLVMGetNextInstruction(call));
        LLVMBuildRet(ctx->builder, signature->form == RESULT_IN_MEMORY ? nullptr : result);
    } else if (LLVMGetFirstUse(call)) {
        position_after(ctx, result);
        LLVMReplaceAllUsesWith(call, receive_result(ctx, signature, result));
    }
    LLVMInstructionEraseFromParent(call);
}

static void convert_calls(struct pexe_context *ctx, const struct representation *representation,
                          LLVMValueRef function)
{
    LLVMValueRef *calls = find_instructions(function, is_call);
    for (size_t i = 0; i < arrlenu(calls); i++) {
        /* The calls of a converted function are those that no longer match it. */
        if (is_external_call(calls[i])
            || !(is_indirect_call(calls[i]) || is_mistyped_call(calls[i])))
            continue;
        LLVMTypeRef type = LLVMGetCalledFunctionType(calls[i]);
        struct signature signature = plan(ctx, representation, type);
        if (signature.type != type)
            convert_call(ctx, &signature, calls[i]);
        arrfree(signature.origins);
    }
    arrfree(calls);
}

void convert_signatures(struct pexe_context *ctx, const struct representation *representation,
                        bool (*concerns)(LLVMValueRef function))
{
    FOR_EACH_FUNCTION (function, ctx->module) {
        LLVMTypeRef type = LLVMGlobalGetValueType(function);
        struct signature signature = plan(ctx, representation, type);
        if (signature.type != type && (!concerns || concerns(function))) {
            if (LLVMIsDeclaration(function))
                require_only_direct_calls(ctx, function);
            else
                convert_function(ctx, &signature, function);
        }
        arrfree(signature.origins);
    }
    FOR_EACH_FUNCTION (function, ctx->module)
        convert_calls(ctx, representation, function);
}
