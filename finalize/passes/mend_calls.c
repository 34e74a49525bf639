/* Old C calls functions that it has not declared, or through casts. Give each direct call its
 * callee's type, with the outcome that native CPUs give: extra arguments and an unused result are
 * dropped, and missing ones are zero.
 * Needs:   nothing.
 * Ensures: a direct call of a definition has its callee's type.
 * Leaves:  calls of declarations, whose type may be the wrong one. */
#include "finalize/ir/calls.h"

/* Where the callee would write a struct that the caller does not expect, or null. */
static LLVMValueRef build_unwanted_result(struct pexe_context *ctx, LLVMValueRef call,
                                          LLVMValueRef callee)
{
    LLVMAttributeRef result = find_attribute(callee, PARAMETER(0), "sret");
    if (!result || find_attribute(call, PARAMETER(0), "sret")
        || LLVMGetNumArgOperands(call) + 1 != LLVMCountParams(callee))
        return nullptr;
    return build_local(ctx, LLVMGetTypeAttributeValue(result),
                       (unsigned)stated_alignment(callee, 0))
        .address;
}

static LLVMValueRef build_mended_call(struct pexe_context *ctx, LLVMValueRef call,
                                      LLVMValueRef callee)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(callee), *parameters = parameter_types(type);
    LLVMValueRef *arguments = nullptr, unwanted = build_unwanted_result(ctx, call, callee);
    int *origins = nullptr, given = (int)LLVMGetNumArgOperands(call);
    if (unwanted) {
        arrput(arguments, unwanted);
        arrput(origins, NO_ORIGIN);
    }
    for (int i = 0;
         arrlen(arguments) < arrlen(parameters) || (i < given && LLVMIsFunctionVarArg(type)); i++) {
        LLVMValueRef argument = i < given ? LLVMGetOperand(call, (unsigned)i) : nullptr;
        if (arrlen(arguments) < arrlen(parameters)) {
            LLVMTypeRef wanted = parameters[arrlen(arguments)];
            bool is_signed = !find_attribute(call, PARAMETER(i), "zeroext");
            argument =
                argument ? build_coerced(ctx, argument, wanted, is_signed) : LLVMConstNull(wanted);
        }
        arrput(arguments, argument);
        arrput(origins, i);
    }
    LLVMValueRef mended = build_call_like(ctx, call, type, callee, arguments, origins);
    if (unwanted)
        note_stack_argument(mended);
    arrfree(parameters);
    arrfree(arguments);
    arrfree(origins);
    return mended;
}

static void mend_call(struct pexe_context *ctx, LLVMValueRef call, LLVMValueRef callee)
{
    if (is_must_tail_call(call))
        LLVMSetTailCallKind(call, LLVMTailCallKindTail);
    position_before(ctx, call);
    LLVMValueRef result = build_mended_call(ctx, call, callee);
    if (LLVMGetFirstUse(call)) {
        bool is_signed = !find_attribute(callee, LLVMAttributeReturnIndex, "zeroext");
        position_after(ctx, result);
        LLVMReplaceAllUsesWith(call, build_coerced(ctx, result, LLVMTypeOf(call), is_signed));
    }
    LLVMInstructionEraseFromParent(call);
}

static void mend_calls(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMValueRef *calls = find_instructions(function, is_mistyped_call);
    for (size_t i = 0; i < arrlenu(calls); i++)
        if (!is_external_call(calls[i]))
            mend_call(ctx, calls[i], called_function(calls[i]));
    arrfree(calls);
}

const struct pexe_pass mend_calls_pass = {
    .name = "mend-calls",
    .description = "Give each direct call the type of its callee",
    .run_on_function = mend_calls,
};
