/* Lay the thread-local variables out in one block below the thread pointer, and describe the block
 * to libc in __pexe_tls: its initial image, the image's size, its own size and its alignment.
 * Needs:   nothing.
 * Ensures: no thread-local definitions, and no llvm.threadlocal.address of one. */
#include "finalize/ir/calls.h"
#include "finalize/ir/constants.h"
#include "finalize/ir/debug_values.h"
#include "finalize/ir/globals.h"

#define DESCRIPTION_NAME "__pexe_tls"

struct offset_map {
    LLVMValueRef key;
    int64_t value; /* From the thread pointer. */
};

static bool is_thread_local(LLVMValueRef value)
{
    return LLVMIsAGlobalVariable(value) && LLVMIsThreadLocal(value) && !LLVMIsDeclaration(value);
}

static void append_variables(struct pexe_context *ctx, struct block_of_variables *block,
                             struct offset_map **offsets, bool zeroed)
{
    FOR_EACH_VARIABLE (variable, ctx->module) {
        if (!is_thread_local(variable))
            continue;
        LLVMValueRef initialiser = LLVMGetInitializer(variable);
        if ((LLVMIsNull(initialiser) || LLVMIsUndef(initialiser)) == zeroed) {
            int64_t offset = (int64_t)append_variable(ctx, block, variable);
            hmput(*offsets, variable, offset);
        }
    }
}

static void describe(struct pexe_context *ctx, LLVMValueRef image, uint64_t size,
                     unsigned alignment)
{
    LLVMValueRef fields[] = {
        image,
        constant_i32(ctx, (int64_t)size_of(ctx, LLVMGlobalGetValueType(image))),
        constant_i32(ctx, (int64_t)size),
        constant_i32(ctx, alignment),
    };
    LLVMValueRef declared = LLVMGetNamedGlobal(ctx->module, DESCRIPTION_NAME);
    LLVMValueRef description =
        add_variable(ctx, DESCRIPTION_NAME,
                     LLVMConstStructInContext(ctx->llvm, fields, COUNT_OF(fields), false));
    LLVMSetGlobalConstant(description, true);
    LLVMSetLinkage(description, LLVMExternalLinkage);
    if (declared) {
        take_name(description, declared);
        LLVMReplaceAllUsesWith(declared, description);
        LLVMDeleteGlobal(declared);
    }
}

static struct offset_map *lay_out(struct pexe_context *ctx)
{
    struct offset_map *offsets = nullptr;
    struct block_of_variables block = {.alignment = LLVMPointerSize(ctx->layout)};
    append_variables(ctx, &block, &offsets, false);
    LLVMValueRef image = define_block(ctx, &block, "tls.image");
    LLVMSetGlobalConstant(image, true);
    append_variables(ctx, &block, &offsets, true);
    arrfree(block.pieces);

    uint64_t size = round_up(block.size, block.alignment);
    for (size_t i = 0; i < hmlenu(offsets); i++)
        offsets[i].value -= (int64_t)size;
    describe(ctx, image, size, block.alignment);
    return offsets;
}

static LLVMValueRef build_address(struct pexe_context *ctx, LLVMValueRef variable)
{
    struct offset_map *offsets = ctx->state;
    LLVMValueRef base = build_intrinsic(ctx, "thread.pointer", pointer_type(ctx), nullptr, 0);
    uint64_t offset = (uint64_t)hmget(offsets, variable);
    return build_offset(ctx, (struct place){base, 1, false}, offset).address;
}

static LLVMValueRef rewrite_operand(struct pexe_context *ctx, LLVMValueRef value)
{
    if (is_thread_local(value))
        return build_address(ctx, value);
    return mentions(value, is_thread_local) ? build_constant(ctx, value, rewrite_operand) : value;
}

static void rewrite_function(struct pexe_context *ctx, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (call, function)
        if (is_intrinsic(call, "threadlocal.address") && is_thread_local(LLVMGetOperand(call, 0))) {
            position_before(ctx, call);
            replace_instruction(call, build_address(ctx, LLVMGetOperand(call, 0)));
        }
    rewrite_constant_operands(ctx, function, rewrite_operand);
}

static void expand_tls(struct pexe_context *ctx)
{
    LLVMValueRef *variables = nullptr,
                 description = LLVMGetNamedGlobal(ctx->module, DESCRIPTION_NAME);
    FOR_EACH_VARIABLE (variable, ctx->module)
        if (is_thread_local(variable))
            arrput(variables, variable);
    if (!variables && !(description && LLVMIsDeclaration(description)))
        return;
    if (variables && description && !LLVMIsDeclaration(description))
        pexe_reject(ctx, variables[0], "the thread-local variables are already laid out");

    struct offset_map *offsets = ctx->state = lay_out(ctx);
    stop_keeping(ctx, variables);
    FOR_EACH_VARIABLE (variable, ctx->module)
        if (!LLVMIsDeclaration(variable) && mentions(LLVMGetInitializer(variable), is_thread_local))
            pexe_reject(ctx, variable, "it is initialised with a thread-local address");
    FOR_EACH_FUNCTION (function, ctx->module)
        if (variables)
            rewrite_function(ctx, function);
    for (size_t i = 0; i < arrlenu(variables); i++) {
        describe_thread_local(ctx, variables[i], hmget(offsets, variables[i]));
        LLVMReplaceAllUsesWith(variables[i], LLVMGetPoison(LLVMTypeOf(variables[i])));
        LLVMDeleteGlobal(variables[i]);
    }
    hmfree(offsets);
    arrfree(variables);
}

const struct pexe_pass expand_tls_pass = {
    .name = "expand-tls",
    .description = "Address thread-local variables from the thread pointer",
    .run_on_module = expand_tls,
    .finish = delete_unused_intrinsics,
};
