/* A `byval` parameter points at a copy that the calling convention makes. Pass the plain pointer
 * and let the callee make the copy, which then needs to be written only once.
 * Needs:   nothing.
 * Ensures: no `byval` on definitions or on calls of them.
 * Leaves:  calls of declared functions, and variadic arguments, which are for expand-varargs. */
#include "finalize/ir/calls.h"

/* These describe the copy, and are not true of the original. */
static void forget_copy(LLVMValueRef owner, unsigned number)
{
    static const char *const promises[] = {"byval",       "align",         "noalias",
                                           "readnone",    "writeonly",     "writable",
                                           "initializes", "dead_on_return"};
    for (size_t i = 0; i < COUNT_OF(promises); i++)
        remove_attribute(owner, PARAMETER(number), promises[i]);
    note_stack_argument(owner);
}

static void copy_parameter(struct pexe_context *ctx, LLVMValueRef function, unsigned number,
                           LLVMTypeRef type)
{
    LLVMValueRef parameter = LLVMGetParam(function, number);
    position_at_entry(ctx, function);
    struct place copy = build_local(ctx, type, (unsigned)stated_alignment(function, number));
    LLVMReplaceAllUsesWith(parameter, copy.address);
    build_copy(ctx, copy, (struct place){parameter, 1, false}, size_of(ctx, type));
    forget_copy(function, number);
}

static void expand_call(LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMCountParamTypes(LLVMGetCalledFunctionType(call)); i++)
        if (find_attribute(call, PARAMETER(i), "byval"))
            forget_copy(call, i);
}

static void expand_byval(struct pexe_context *ctx, LLVMValueRef function)
{
    bool has_copies = false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMAttributeRef by_value = find_attribute(function, PARAMETER(i), "byval");
        if (by_value)
            copy_parameter(ctx, function, i, LLVMGetTypeAttributeValue(by_value));
        has_copies |= by_value != nullptr;
    }
    FOR_EACH_INSTRUCTION (instruction, function) {
        /* The copies are in this frame, so it has to outlast its calls. */
        if (has_copies && LLVMIsACallInst(instruction))
            LLVMSetTailCallKind(instruction, LLVMTailCallKindNone);
        if (is_call(instruction) && !is_external_call(instruction))
            expand_call(instruction);
    }
}

static void check_declarations(struct pexe_context *ctx)
{
    FOR_EACH_FUNCTION (function, ctx->module)
        for (unsigned i = 0; LLVMIsDeclaration(function) && i < LLVMCountParams(function); i++)
            if (find_attribute(function, PARAMETER(i), "byval")) {
                require_only_direct_calls(ctx, function);
                break;
            }
}

const struct pexe_pass expand_byval_pass = {
    .name = "expand-byval",
    .description = "Pass by-value structs as pointers, and copy them in the callee",
    .initialise = check_declarations,
    .run_on_function = expand_byval,
};
