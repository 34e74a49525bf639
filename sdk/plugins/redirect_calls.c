/* An early pass that sends calls of chosen libc functions to the program's own versions.
 * A program chooses `getenv` by defining `own_getenv`, with __attribute__((used)) so that the
 * linker keeps it. A call of `getenv` in that function still reaches libc's. */
#include <pexe/plugin.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "own_"

struct redirection {
    LLVMValueRef original, own;
    struct redirection *next;
};

static void find_redirections(struct pexe_context *ctx)
{
    for (LLVMValueRef own = LLVMGetFirstFunction(ctx->module); own;
         own = LLVMGetNextFunction(own)) {
        size_t length;
        const char *name = LLVMGetValueName2(own, &length);
        if (LLVMIsDeclaration(own) || strncmp(name, PREFIX, strlen(PREFIX)) != 0)
            continue;
        LLVMValueRef original = LLVMGetNamedFunction(ctx->module, name + strlen(PREFIX));
        if (!original)
            continue;
        if (LLVMGlobalGetValueType(original) != LLVMGlobalGetValueType(own)) {
            pexe_reject(ctx, own, "its type is not that of %s", name + strlen(PREFIX));
            continue;
        }
        struct redirection *added = malloc(sizeof *added);
        if (!added)
            abort();
        *added = (struct redirection){original, own, ctx->state};
        ctx->state = added;
    }
}

static void change_calls(LLVMValueRef caller, LLVMValueRef from, LLVMValueRef to)
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(caller); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef call = LLVMGetFirstInstruction(block); call;
             call = LLVMGetNextInstruction(call))
            if ((LLVMIsACallInst(call) || LLVMIsAInvokeInst(call))
                && LLVMGetCalledValue(call) == from)
                LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, to);
}

static void redirect_calls(struct pexe_context *ctx, LLVMValueRef function)
{
    for (const struct redirection *each = ctx->state; each; each = each->next)
        if (function != each->own && function != each->original)
            change_calls(function, each->original, each->own);
}

/* An address may be deep in a constant, which only replacing every use reaches. The calls that are
 * left wait under a stand-in meanwhile. */
static void redirect_addresses(struct pexe_context *ctx, const struct redirection *redirection)
{
    LLVMValueRef original = redirection->original;
    LLVMValueRef stand_in = LLVMAddFunction(ctx->module, "", LLVMGlobalGetValueType(original));
    change_calls(redirection->own, original, stand_in);
    change_calls(original, original, stand_in);
    LLVMReplaceAllUsesWith(original, redirection->own);
    LLVMReplaceAllUsesWith(stand_in, original);
    LLVMDeleteFunction(stand_in);
}

static void finish(struct pexe_context *ctx)
{
    for (struct redirection *each = ctx->state, *next; each; each = next) {
        redirect_addresses(ctx, each);
        if (LLVMIsDeclaration(each->original) && !LLVMGetFirstUse(each->original))
            LLVMDeleteFunction(each->original);
        next = each->next;
        free(each);
    }
}

static const struct pexe_pass pass = {
    .name = "redirect-calls",
    .description = "Send calls of each function NAME to own_NAME, if the program defines that",
    .point = PEXE_EARLY,
    .initialise = find_redirections,
    .run_on_function = redirect_calls,
    .finish = finish,
};

const struct pexe_plugin pexe_plugin = {PEXE_PLUGIN_VERSION,
                                        (const struct pexe_pass *const[]){&pass, NULL}};
