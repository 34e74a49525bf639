/* Do what a linker does for __start_NAME and __stop_NAME: lay the variables of section NAME one
 * after another, in the order of the link, and point the two symbols at the ends.
 * Needs:   nothing.
 * Ensures: those symbols are defined for every section that exists.
 * Leaves:  functions where they are; pexe-ld refuses the bounds of a section that has one. */
#include <string.h>

#include "finalize/ir/debug_values.h"
#include "finalize/ir/globals.h"

struct section {
    char *key;
    LLVMValueRef *variables;
};

static LLVMValueRef find_bound(struct pexe_context *ctx, const char *prefix, const char *section)
{
    char *name = format_string("%s%s", prefix, section);
    LLVMValueRef bound = LLVMGetNamedGlobal(ctx->module, name);
    if (!bound)
        bound = LLVMGetNamedFunction(ctx->module, name);
    free(name);
    return bound && LLVMIsDeclaration(bound) ? bound : nullptr;
}

static void define_bound(LLVMValueRef bound, LLVMValueRef address)
{
    if (!bound)
        return;
    LLVMReplaceAllUsesWith(bound, address);
    (LLVMIsAFunction(bound) ? LLVMDeleteFunction : LLVMDeleteGlobal)(bound);
}

static void lay_out(struct pexe_context *ctx, const struct section *section)
{
    LLVMValueRef start = find_bound(ctx, "__start_", section->key);
    LLVMValueRef stop = find_bound(ctx, "__stop_", section->key);
    if (!start && !stop)
        return;
    struct block_of_variables block = {0};
    uint64_t *offsets = nullptr;
    for (size_t i = 0; i < arrlenu(section->variables); i++)
        arrput(offsets, append_variable(ctx, &block, section->variables[i]));
    char *name = format_string("section.%s", section->key);
    LLVMValueRef whole = define_block(ctx, &block, name);
    free(name);

    stop_keeping(ctx, section->variables);
    for (size_t i = 0; i < arrlenu(offsets); i++) {
        describe_as_member(ctx, section->variables[i], whole, offsets[i]);
        LLVMReplaceAllUsesWith(section->variables[i],
                               constant_address(ctx, whole, (int64_t)offsets[i]));
        LLVMDeleteGlobal(section->variables[i]);
    }
    arrfree(offsets);
    define_bound(start, whole);
    define_bound(stop, constant_address(ctx, whole, (int64_t)block.size));
}

static struct section *find_section(struct section **sections, const char *name)
{
    if (shgeti(*sections, name) < 0)
        shputs(*sections, ((struct section){.key = (char *)name}));
    return shgetp(*sections, name);
}

static void expand_sections(struct pexe_context *ctx)
{
    struct section *sections = nullptr;
    sh_new_strdup(sections);
    FOR_EACH_VARIABLE (variable, ctx->module)
        if (*section_of(variable) && !LLVMIsDeclaration(variable) && !LLVMIsThreadLocal(variable)) {
            struct section *section = find_section(&sections, section_of(variable));
            arrput(section->variables, variable);
        }
    for (size_t i = 0; i < shlenu(sections); i++) {
        lay_out(ctx, &sections[i]);
        arrfree(sections[i].variables);
    }
    shfree(sections);
}

const struct pexe_pass expand_sections_pass = {
    .name = "expand-sections",
    .description = "Join each named section's variables, and define __start_ and __stop_",
    .run_on_module = expand_sections,
};
