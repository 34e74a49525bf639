/* A late pass that checks each pointer before a load or a store through it, unless a dominating
 * check covers it. A null pointer calls the program's `void found_null_pointer(void)`, which needs
 * __attribute__((used)); if there is none, or it returns, the program traps. */
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pexe/plugin.h>
#include <string.h>

#define CHECK_NAME "null.check"

static void call_without_arguments(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMBuildCall2(ctx->builder, LLVMGlobalGetValueType(function), function, NULL, 0, "");
}

static void add_attribute(struct pexe_context *ctx, LLVMValueRef function, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(ctx->llvm, kind, 0));
}

/* A check is a call until the finish step inlines it, so no block changes under the tree's feet. */
static void define_check(struct pexe_context *ctx)
{
    LLVMTypeRef pointer = LLVMPointerTypeInContext(ctx->llvm, 0);
    LLVMValueRef check = ctx->state =
        LLVMAddFunction(ctx->module, CHECK_NAME,
                        LLVMFunctionType(LLVMVoidTypeInContext(ctx->llvm), &pointer, 1, false));
    LLVMSetLinkage(check, LLVMInternalLinkage);
    add_attribute(ctx, check, "alwaysinline");
    add_attribute(ctx, check, "nounwind");
    LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(ctx->llvm, check, "");
    LLVMBasicBlockRef bad = LLVMAppendBasicBlockInContext(ctx->llvm, check, "null");
    LLVMBasicBlockRef good = LLVMAppendBasicBlockInContext(ctx->llvm, check, "checked");

    LLVMPositionBuilderAtEnd(ctx->builder, entry);
    LLVMBuildCondBr(ctx->builder, LLVMBuildIsNull(ctx->builder, LLVMGetParam(check, 0), "is.null"),
                    bad, good);
    LLVMPositionBuilderAtEnd(ctx->builder, good);
    LLVMBuildRetVoid(ctx->builder);
    LLVMPositionBuilderAtEnd(ctx->builder, bad);
    LLVMValueRef handler = LLVMGetNamedFunction(ctx->module, "found_null_pointer");
    if (handler)
        call_without_arguments(ctx, handler);
    unsigned trap = LLVMLookupIntrinsicID("llvm.trap", strlen("llvm.trap"));
    call_without_arguments(ctx, LLVMGetIntrinsicDeclaration(ctx->module, trap, NULL, 0));
    LLVMBuildUnreachable(ctx->builder);
}

/* The pointer to the object that the instruction reads or writes, if that could be null. */
static LLVMValueRef doubtful_pointer(LLVMValueRef instruction)
{
    if (!LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction))
        return NULL;
    LLVMValueRef pointer = LLVMGetOperand(instruction, LLVMIsAStoreInst(instruction) ? 1 : 0);
    while (LLVMIsAGetElementPtrInst(pointer) && LLVMIsInBounds(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    if (LLVMIsAAllocaInst(pointer) || LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) != 0)
        return NULL;
    return LLVMIsConstant(pointer) && !LLVMIsNull(pointer) ? NULL : pointer;
}

/* Checks are added from the top of the tree down, so one in the same block comes earlier. */
static bool is_covered(struct pexe_context *ctx, const struct pexe_dominators *tree,
                       LLVMValueRef pointer, LLVMBasicBlockRef block)
{
    for (LLVMUseRef use = LLVMIsConstant(pointer) ? NULL : LLVMGetFirstUse(pointer); use;
         use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsACallInst(user) && LLVMGetCalledValue(user) == ctx->state
            && pexe_dominates(tree, LLVMGetInstructionParent(user), block))
            return true;
    }
    return false;
}

static void add_check(struct pexe_context *ctx, LLVMValueRef function, LLVMValueRef access,
                      LLVMValueRef pointer)
{
    /* With debug information, LLVM wants a location on every call that it could inline. */
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(access),
                    scope = LLVMGetSubprogram(function);
    if (!location && scope)
        location = LLVMDIBuilderCreateDebugLocation(ctx->llvm, 0, 0, scope, NULL);
    LLVMPositionBuilderBefore(ctx->builder, access);
    LLVMSetCurrentDebugLocation2(ctx->builder, location);
    LLVMBuildCall2(ctx->builder, LLVMGlobalGetValueType(ctx->state), ctx->state, &pointer, 1, "");
}

static void add_checks(struct pexe_context *ctx, LLVMValueRef function)
{
    const struct pexe_dominators *tree = pexe_dominators(ctx, function);
    for (const LLVMBasicBlockRef *block = pexe_dominator_order(tree); *block; block++)
        for (LLVMValueRef access = LLVMGetFirstInstruction(*block); access;
             access = LLVMGetNextInstruction(access)) {
            LLVMValueRef pointer = doubtful_pointer(access);
            if (pointer && !is_covered(ctx, tree, pointer, *block))
                add_check(ctx, function, access, pointer);
        }
}

static void inline_checks(struct pexe_context *ctx)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(ctx->module, "always-inline", NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *message = LLVMGetErrorMessage(error);
        pexe_reject(ctx, NULL, "%s", message);
        LLVMDisposeErrorMessage(message);
    }
}

static const struct pexe_pass pass = {
    .name = "null-checks",
    .description = "Check for null before loads and stores",
    .point = PEXE_LATE,
    .initialise = define_check,
    .run_on_function = add_checks,
    .finish = inline_checks,
};

const struct pexe_plugin pexe_plugin = {PEXE_PLUGIN_VERSION,
                                        (const struct pexe_pass *const[]){&pass, NULL}};
