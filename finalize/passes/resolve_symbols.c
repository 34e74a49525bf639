/* Close the world: nothing more will be linked, and only the entry is called from outside.
 * Needs:   expand-atomics, expand-ctors and expand-sections, which add references.
 * Ensures: undefined weak symbols are null, aliases are their targets, dead code is gone, and every
 *          definition is internal but for the entry and what later passes refer to: __pexe_* and
 *          the stack protector's symbols. */
#include <llvm-c/Comdat.h>
#include <string.h>

#include "finalize/ir/globals.h"
#include "finalize/manager.h"

/* A module with no entry is a library, and keeps what it exports. */
static bool is_root(const struct pexe_context *ctx, LLVMValueRef global)
{
    const char *entry = find_definition(ctx->module, ENTRY_NAME) ? ENTRY_NAME : "main";
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if (!find_definition(ctx->module, entry))
        return linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage;
    return strcmp(get_value_name(global), entry) == 0
        || matches_any(get_value_name(global),
                       "__pexe_* " STACK_GUARD_NAME " " STACK_CHECK_FAILURE_NAME);
}

static void resolve(struct pexe_context *ctx, LLVMValueRef global)
{
    if (LLVMGetLinkage(global) == LLVMExternalWeakLinkage) {
        LLVMReplaceAllUsesWith(global, LLVMConstNull(LLVMTypeOf(global)));
    } else if (!LLVMIsDeclaration(global) && !has_prefix(get_value_name(global), "llvm.")) {
        LLVMSetLinkage(global, is_root(ctx, global) ? LLVMExternalLinkage : LLVMInternalLinkage);
        LLVMSetComdat(global, nullptr);
        LLVMSetSection(global, "");
    }
}

/* A variable or function marked `used` stays only while a late pass may want it. */
static void forget_used(struct pexe_context *ctx)
{
    LLVMValueRef *dropped = nullptr;
    bool keeps_definitions = manager_of(ctx)->has_late_passes;
    FOR_EACH_FUNCTION (function, ctx->module)
        if (!keeps_definitions || LLVMIsDeclaration(function))
            arrput(dropped, function);
    FOR_EACH_VARIABLE (variable, ctx->module)
        if (!keeps_definitions || LLVMIsDeclaration(variable))
            arrput(dropped, variable);
    FOR_EACH_VALUE (alias, LLVMGetFirstGlobalAlias(ctx->module), LLVMGetNextGlobalAlias)
        arrput(dropped, alias);
    stop_keeping(ctx, dropped);
    arrfree(dropped);
}

static void resolve_symbols(struct pexe_context *ctx)
{
    /* C++ passes its address to __cxa_atexit, to tell shared objects apart. */
    LLVMValueRef handle = LLVMGetNamedGlobal(ctx->module, "__dso_handle");
    if (handle && LLVMIsDeclaration(handle)) {
        LLVMSetInitializer(handle, LLVMConstNull(LLVMGlobalGetValueType(handle)));
        LLVMSetLinkage(handle, LLVMInternalLinkage);
    }
    forget_used(ctx);
    FOR_EACH_VALUE (alias, LLVMGetFirstGlobalAlias(ctx->module), LLVMGetNextGlobalAlias) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMInternalLinkage);
    }
    FOR_EACH_FUNCTION (function, ctx->module)
        resolve(ctx, function);
    FOR_EACH_VARIABLE (variable, ctx->module)
        resolve(ctx, variable);
    run_llvm_passes(ctx, "globaldce", nullptr);
}

const struct pexe_pass resolve_symbols_pass = {
    .name = "resolve-symbols",
    .description = "Resolve weak symbols and aliases, and keep only what the entry reaches",
    .prerequisites = PREREQUISITES("expand-atomics", "expand-ctors", "expand-sections"),
    .run_on_module = resolve_symbols,
};
