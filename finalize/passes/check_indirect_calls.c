/* Implement -fsanitize=kcfi. Native code reads a type id that precedes the callee. A pexe cannot
 * read its code, but it is a closed world, so the callee is compared with each function of that
 * type whose address is taken. A function that was compiled without the option, such as one of
 * libc's, has no type id, and matches by its LLVM type.
 * Needs:   a closed world, from resolve-symbols.
 * Ensures: no `kcfi` operand bundle. */
#include <string.h>

#include "finalize/ir/calls.h"
#include "support/llvm/metadata.h"

struct call_type {
    LLVMValueRef id; /* An i32 constant, or null for a function without one. */
    LLVMTypeRef function_type;
};

struct checker {
    struct {
        LLVMValueRef key;
        struct call_type value;
    } *targets;
    struct {
        struct call_type key;
        LLVMValueRef value;
    } *check_functions;
};

static LLVMValueRef get_call_type_id(LLVMValueRef instruction)
{
    static const char tag[] = "kcfi";
    LLVMValueRef id = nullptr;
    for (unsigned i = 0; is_call(instruction) && i < LLVMGetNumOperandBundles(instruction); i++) {
        LLVMOperandBundleRef bundle = LLVMGetOperandBundleAtIndex(instruction, i);
        size_t length;
        const char *name = LLVMGetOperandBundleTag(bundle, &length);
        if (length == strlen(tag) && memcmp(name, tag, length) == 0)
            id = LLVMGetOperandBundleArgAtIndex(bundle, 0);
        LLVMDisposeOperandBundle(bundle);
    }
    return id;
}

static LLVMValueRef get_function_type_id(const struct pexe_context *ctx, LLVMValueRef function)
{
    static const char name[] = "kcfi_type";
    unsigned kind = LLVMGetMDKindIDInContext(ctx->llvm, name, sizeof name - 1);
    LLVMValueRef id = nullptr;
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == kind)
            id = LLVMGetOperand(
                wrap_node(ctx->llvm, LLVMValueMetadataEntriesGetMetadata(entries, i)), 0);
    LLVMDisposeValueMetadataEntries(entries);
    return id;
}

static void find_targets(const struct pexe_context *ctx, struct checker *checker)
{
    FOR_EACH_FUNCTION (function, ctx->module)
        if (!LLVMGetIntrinsicID(function) && is_address_taken(function))
            hmput(checker->targets, function,
                  ((struct call_type){get_function_type_id(ctx, function),
                                      LLVMGlobalGetValueType(function)}));
}

/* The function takes the callee, and traps unless it has the type. */
static LLVMValueRef build_check_function(struct pexe_context *ctx, const struct checker *checker,
                                         struct call_type expected)
{
    LLVMValueRef check =
        begin_helper(ctx, "kcfi.check",
                     LLVMFunctionType(LLVMVoidTypeInContext(ctx->llvm),
                                      &(LLVMTypeRef){pointer_type(ctx)}, 1, false));
    add_attribute(check, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
    LLVMBasicBlockRef valid = add_block(ctx, check);
    for (size_t i = 0; i < hmlenu(checker->targets); i++) {
        struct call_type actual = checker->targets[i].value;
        if (actual.id ? actual.id != expected.id : actual.function_type != expected.function_type)
            continue;
        LLVMBasicBlockRef next = add_block(ctx, check);
        LLVMBuildCondBr(
            ctx->builder,
            build_compare(ctx, LLVMIntEQ, LLVMGetParam(check, 0), checker->targets[i].key), valid,
            next);
        position_at_end(ctx, next);
    }
    build_call(ctx, declare_intrinsic(ctx, "trap", nullptr, 0), nullptr, 0);
    LLVMBuildUnreachable(ctx->builder);
    position_at_end(ctx, valid);
    LLVMBuildRetVoid(ctx->builder);
    return check;
}

static void check_call(struct pexe_context *ctx, struct checker *checker, LLVMValueRef call)
{
    struct call_type type = {get_call_type_id(call), LLVMGetCalledFunctionType(call)};
    if (hmgeti(checker->check_functions, type) < 0)
        hmput(checker->check_functions, type, build_check_function(ctx, checker, type));
    position_before(ctx, call);
    if (!called_function(call))
        build_call(ctx, hmget(checker->check_functions, type), VALUES(LLVMGetCalledValue(call)));
    replace_instruction(call, build_call_without_bundles(ctx, call));
}

static void check_indirect_calls(struct pexe_context *ctx)
{
    struct checker checker = {};
    FOR_EACH_FUNCTION (function, ctx->module)
        FOR_EACH_INSTRUCTION (call, function) {
            if (!get_call_type_id(call))
                continue;
            if (!checker.check_functions)
                find_targets(ctx, &checker);
            check_call(ctx, &checker, call);
        }
    hmfree(checker.targets);
    hmfree(checker.check_functions);
}

const struct pexe_pass check_indirect_calls_pass = {
    .name = "check-indirect-calls",
    .description = "Add the type checks that -fsanitize=kcfi asks for",
    .run_on_module = check_indirect_calls,
};
