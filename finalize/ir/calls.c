#include "finalize/ir/calls.h"

#include <string.h>

#include "finalize/ir/globals.h"

bool is_call(LLVMValueRef value)
{
    return LLVMIsACallInst(value) || LLVMIsAInvokeInst(value);
}

LLVMValueRef called_function(LLVMValueRef value)
{
    return is_call(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : nullptr;
}

const char *intrinsic_name(LLVMValueRef value)
{
    LLVMValueRef callee = called_function(value);
    unsigned id = callee ? LLVMGetIntrinsicID(callee) : 0;
    size_t length;
    return id ? LLVMIntrinsicGetName(id, &length) + strlen("llvm.") : "";
}

bool is_intrinsic(LLVMValueRef value, const char *name)
{
    return strcmp(intrinsic_name(value), name) == 0;
}

bool is_indirect_call(LLVMValueRef value)
{
    return is_call(value) && !called_function(value)
        && !LLVMIsAInlineAsm(LLVMGetCalledValue(value));
}

bool is_external_call(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    return LLVMIsAInlineAsm(callee) || (LLVMIsAFunction(callee) && LLVMIsDeclaration(callee));
}

bool is_must_tail_call(LLVMValueRef value)
{
    return LLVMIsACallInst(value) && LLVMGetTailCallKind(value) == LLVMTailCallKindMustTail;
}

bool is_address_taken(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAFunction(user)) /* As its personality. */
            continue;
        if (!is_call(user)
            || use != LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1))
            return true;
    }
    return false;
}

void require_only_direct_calls(struct pexe_context *ctx, LLVMValueRef declaration)
{
    if (is_address_taken(declaration))
        pexe_reject(ctx, declaration,
                    "its address is taken, and calls of its type change; link its definition in");
}

LLVMValueRef *arguments_of(LLVMValueRef call)
{
    LLVMValueRef *arguments = nullptr;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        arrput(arguments, LLVMGetOperand(call, i));
    return arguments;
}

LLVMValueRef *parameters_of(LLVMValueRef function)
{
    LLVMValueRef *parameters = nullptr;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        arrput(parameters, LLVMGetParam(function, i));
    return parameters;
}

LLVMValueRef *calls_of(LLVMValueRef function)
{
    LLVMValueRef *calls = nullptr;
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        if (called_function(LLVMGetUser(use)) == function)
            arrput(calls, LLVMGetUser(use));
    }
    return calls;
}

uint64_t stated_alignment(LLVMValueRef owner, unsigned number)
{
    LLVMAttributeRef alignment = find_attribute(owner, PARAMETER(number), "align");
    return alignment ? LLVMGetEnumAttributeValue(alignment) : 1;
}

void build_return(struct pexe_context *ctx, LLVMValueRef call)
{
    LLVMBuildRet(ctx->builder, is_kind(LLVMTypeOf(call), LLVMVoidTypeKind) ? nullptr : call);
}

static LLVMTypeRef get_result_type(LLVMValueRef owner)
{
    return is_call(owner) ? LLVMTypeOf(owner) : LLVMGetReturnType(LLVMGlobalGetValueType(owner));
}

static void carry_attributes(LLVMValueRef to, LLVMValueRef from, const int *origins)
{
    copy_attributes(to, FUNCTION_ATTRIBUTE_INDEX, from, FUNCTION_ATTRIBUTE_INDEX);
    remove_attribute(to, FUNCTION_ATTRIBUTE_INDEX, "allocsize"); /* It holds positions. */
    if (get_result_type(to) == get_result_type(from))
        copy_attributes(to, LLVMAttributeReturnIndex, from, LLVMAttributeReturnIndex);

    LLVMValueRef *now = is_call(to) ? arguments_of(to) : parameters_of(to);
    LLVMValueRef *before = is_call(from) ? arguments_of(from) : parameters_of(from);
    for (int i = 0; i < arrlen(now); i++) {
        int origin = origins ? origins[i] : i;
        if (origin == NO_ORIGIN || origin >= arrlen(before)
            || LLVMTypeOf(before[origin]) != LLVMTypeOf(now[i]))
            continue;
        copy_attributes(to, PARAMETER(i), from, PARAMETER(origin));
        remove_attribute(to, PARAMETER(i), "returned");
    }
    arrfree(now);
    arrfree(before);
}

/* It copies the first `bundle_count` operand bundles of the model. */
static LLVMValueRef build_call_copy(struct pexe_context *ctx, LLVMValueRef model, LLVMTypeRef type,
                                    LLVMValueRef callee, LLVMValueRef *arguments,
                                    const int *origins, unsigned bundle_count)
{
    LLVMOperandBundleRef *bundles = nullptr;
    unsigned count = (unsigned)arrlenu(arguments);
    for (unsigned i = 0; i < bundle_count; i++)
        arrput(bundles, LLVMGetOperandBundleAtIndex(model, i));

    LLVMValueRef call;
    if (LLVMIsAInvokeInst(model)) {
        call = LLVMBuildInvokeWithOperandBundles(ctx->builder, type, callee, arguments, count,
                                                 LLVMGetNormalDest(model), LLVMGetUnwindDest(model),
                                                 bundles, bundle_count, "");
    } else {
        call = LLVMBuildCallWithOperandBundles(ctx->builder, type, callee, arguments, count,
                                               bundles, bundle_count, "");
        LLVMSetTailCallKind(call, LLVMGetTailCallKind(model));
    }
    for (unsigned i = 0; i < bundle_count; i++)
        LLVMDisposeOperandBundle(bundles[i]);
    arrfree(bundles);

    LLVMSetInstructionCallConv(call, LLVMGetInstructionCallConv(model));
    carry_attributes(call, model, origins);
    copy_fast_math_flags(call, model);
    return call;
}

LLVMValueRef build_call_like(struct pexe_context *ctx, LLVMValueRef model, LLVMTypeRef type,
                             LLVMValueRef callee, LLVMValueRef *arguments, const int *origins)
{
    return build_call_copy(ctx, model, type, callee, arguments, origins,
                           LLVMGetNumOperandBundles(model));
}

LLVMValueRef build_call_without_bundles(struct pexe_context *ctx, LLVMValueRef model)
{
    LLVMValueRef *arguments = arguments_of(model);
    LLVMValueRef call = build_call_copy(ctx, model, LLVMGetCalledFunctionType(model),
                                        LLVMGetCalledValue(model), arguments, nullptr, 0);
    arrfree(arguments);
    return call;
}

LLVMValueRef retype_function(struct pexe_context *ctx, LLVMValueRef old, LLVMTypeRef type,
                             const int *origins)
{
    LLVMValueRef function = LLVMAddFunction(ctx->module, "", type);
    take_identity(function, old);
    LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(old));
    LLVMSetGC(function, LLVMGetGC(old));
    if (LLVMHasPersonalityFn(old))
        LLVMSetPersonalityFn(function, LLVMGetPersonalityFn(old));
    carry_attributes(function, old, origins);
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(old));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(function, block);
    }
    LLVMReplaceAllUsesWith(old, function);
    return function;
}

void note_stack_argument(LLVMValueRef owner)
{
    remove_attribute(owner, FUNCTION_ATTRIBUTE_INDEX, "memory");
    remove_attribute(owner, FUNCTION_ATTRIBUTE_INDEX, "speculatable");
    if (LLVMIsACallInst(owner) && !is_must_tail_call(owner))
        LLVMSetTailCallKind(owner, LLVMTailCallKindNone);
}

static const char buffer_attribute[] = "variadic-buffer";

void note_variadic_buffer(LLVMValueRef function, unsigned parameter)
{
    LLVMAddAttributeAtIndex(function, PARAMETER(parameter),
                            LLVMCreateStringAttribute(LLVMGetValueContext(function),
                                                      buffer_attribute, strlen(buffer_attribute),
                                                      "", 0));
}

bool is_variadic_buffer(LLVMValueRef function, unsigned parameter)
{
    return LLVMGetStringAttributeAtIndex(function, PARAMETER(parameter), buffer_attribute,
                                         strlen(buffer_attribute));
}

bool is_mistyped_call(LLVMValueRef value)
{
    LLVMValueRef callee = called_function(value);
    return callee && LLVMGetCalledFunctionType(value) != LLVMGlobalGetValueType(callee);
}

void replace_parameter(LLVMValueRef old, LLVMValueRef replacement)
{
    take_name(replacement, old);
    LLVMReplaceAllUsesWith(old, replacement);
}

void replace_call(struct pexe_context *ctx, LLVMValueRef call, LLVMValueRef replacement)
{
    if (LLVMIsAInvokeInst(call)) {
        rename_predecessor(ctx, LLVMGetUnwindDest(call), LLVMGetInstructionParent(call), nullptr);
        position_before(ctx, call);
        LLVMBuildBr(ctx->builder, LLVMGetNormalDest(call));
    }
    replace_instruction(call, replacement);
}

void delete_unused_intrinsics(struct pexe_context *ctx)
{
    FOR_EACH_FUNCTION (function, ctx->module)
        if (LLVMGetIntrinsicID(function) && !LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
}

static LLVMValueRef reinterpret_in_memory(struct pexe_context *ctx, LLVMValueRef value,
                                          LLVMTypeRef type)
{
    LLVMTypeRef from = LLVMTypeOf(value);
    LLVMTypeRef larger = size_of(ctx, from) > size_of(ctx, type) ? from : type;
    struct place place = build_local(ctx, larger, 1);
    build_store(ctx, LLVMConstNull(type), place);
    build_store(ctx, value, place);
    return build_load(ctx, type, place);
}

LLVMValueRef build_coerced(struct pexe_context *ctx, LLVMValueRef value, LLVMTypeRef type,
                           bool is_signed)
{
    LLVMTypeRef from = LLVMTypeOf(value);
    bool from_integer = is_kind(from, LLVMIntegerTypeKind);
    bool to_integer = is_kind(type, LLVMIntegerTypeKind);
    if (from == type)
        return value;
    if (is_kind(from, LLVMVoidTypeKind))
        return LLVMConstNull(type);
    if (from_integer && to_integer)
        return build_resize(ctx, value, type, is_signed);
    if (from_integer && is_kind(type, LLVMPointerTypeKind))
        return LLVMBuildIntToPtr(ctx->builder, value, type, "");
    if (to_integer && is_kind(from, LLVMPointerTypeKind))
        return LLVMBuildPtrToInt(ctx->builder, value, type, "");
    if (is_real(from) && is_real(type))
        return LLVMBuildFPCast(ctx->builder, value, type, "");
    return reinterpret_in_memory(ctx, value, type);
}

void drop_unwind_edges(LLVMValueRef function)
{
    if (!LLVMHasPersonalityFn(function))
        return;
    run_llvm_passes_on(function, "lower-invoke,unreachableblockelim");
    LLVMSetPersonalityFn(function, nullptr);
}
