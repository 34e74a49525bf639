/* Drop set-up code for variables that the program never uses. The SDK's
 * __call_if_used(variable, action, context) calls the action unless it is null, and this pass makes
 * it null if only such calls and their dropped actions refer to the variable.
 * Needs:   a closed world, from resolve-symbols, to do anything.
 * Leaves:  the dropped actions, for the optimiser to delete. */
#include "finalize/ir/calls.h"

enum { VARIABLE_ARGUMENT, ACTION_ARGUMENT, ARGUMENT_COUNT = 3 };

struct search {
    LLVMValueRef marker;
    struct value_map *reached; /* Constants and globals, in the order found. */
    ptrdiff_t visited;
    LLVMValueRef *waiting; /* Calls whose variable has not been reached. */
};

static void reach(struct search *search, LLVMValueRef value)
{
    if (value && LLVMIsAConstant(value) && !LLVMIsAConstantInt(value))
        hmput(search->reached, value, nullptr);
}

static void reach_operands(struct search *search, LLVMValueRef user, int first)
{
    for (int i = first; i < LLVMGetNumOperands(user); i++)
        reach(search, LLVMGetOperand(user, (unsigned)i));
}

static bool is_optional(const struct search *search, LLVMValueRef instruction)
{
    return called_function(instruction) == search->marker
        && LLVMGetNumArgOperands(instruction) == ARGUMENT_COUNT
        && LLVMIsAGlobalVariable(LLVMGetOperand(instruction, VARIABLE_ARGUMENT));
}

static void visit(struct search *search, LLVMValueRef value)
{
    reach_operands(search, value, 0);
    if (!LLVMIsAFunction(value))
        return;
    FOR_EACH_INSTRUCTION (instruction, value) {
        bool waits = is_optional(search, instruction);
        if (waits)
            arrput(search->waiting, instruction);
        reach_operands(search, instruction, waits ? ACTION_ARGUMENT + 1 : 0);
    }
}

static void reach_needed_actions(struct search *search)
{
    for (size_t i = arrlenu(search->waiting); i-- > 0;) {
        LLVMValueRef call = search->waiting[i];
        if (hmgeti(search->reached, LLVMGetOperand(call, VARIABLE_ARGUMENT)) >= 0) {
            reach(search, LLVMGetOperand(call, ACTION_ARGUMENT));
            arrdelswap(search->waiting, i);
        }
    }
}

/* A variable in a named section can be found through __start_ and __stop_ symbols. */
static void reach_if_visible(struct search *search, LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if ((linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage)
        || (LLVMIsAGlobalVariable(global) && LLVMGetSection(global)))
        reach(search, global);
}

static void prune(struct pexe_context *ctx)
{
    struct search search = {.marker = LLVMGetNamedFunction(ctx->module, "__call_if_used")};
    if (!search.marker)
        return;
    FOR_EACH_FUNCTION (function, ctx->module)
        reach_if_visible(&search, function);
    FOR_EACH_VARIABLE (variable, ctx->module)
        reach_if_visible(&search, variable);
    FOR_EACH_VALUE (alias, LLVMGetFirstGlobalAlias(ctx->module), LLVMGetNextGlobalAlias)
        reach_if_visible(&search, alias);

    while (search.visited < hmlen(search.reached)) {
        visit(&search, search.reached[search.visited++].key);
        if (search.visited == hmlen(search.reached))
            reach_needed_actions(&search);
    }

    for (size_t i = 0; i < arrlenu(search.waiting); i++) {
        for (unsigned argument = VARIABLE_ARGUMENT; argument <= ACTION_ARGUMENT; argument++) {
            LLVMSetOperand(search.waiting[i], argument, LLVMConstNull(pointer_type(ctx)));
            remove_attribute(search.waiting[i], PARAMETER(argument), "nonnull");
        }
    }
    hmfree(search.reached);
    arrfree(search.waiting);
}

const struct pexe_pass prune_optional_calls_pass = {
    .name = "prune-optional-calls",
    .description = "Drop the set-up of streams and locale facets that nothing uses",
    .run_on_module = prune,
};
