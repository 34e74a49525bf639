/* Turn the lists of constructors and destructors into two functions that call them. The order is
 * an ELF linker's: by priority, then as linked, with destructors in reverse.
 * Needs:   nothing.
 * Ensures: no llvm.global_ctors or llvm.global_dtors, and nothing in .init_array and its kin.
 *          libc calls the two functions; in a module without libc, `main` is made to. */
#include <stdlib.h>
#include <string.h>

#include "finalize/ir/calls.h"
#include "finalize/ir/globals.h"

enum { BEFORE_ALL = -1, LAST_RESERVED_PRIORITY = 100, DEFAULT_PRIORITY = 65535 };

struct entry {
    int64_t priority;
    size_t position;
    LLVMValueRef function; /* Or null, and it is loaded from the slot. */
    LLVMValueRef slot;
};

struct list_kind {
    const char *variable, *section, *first_section, *old_section, *runner;
    bool is_reversed;
};

static const struct list_kind constructors = {
    "llvm.global_ctors",       ".init_array", ".preinit_array", ".ctors",
    "__pexe_run_constructors", false,
};
static const struct list_kind destructors = {
    "llvm.global_dtors", ".fini_array", nullptr, ".dtors", "__pexe_run_destructors", true,
};

static int64_t get_sort_priority(const struct entry *entry)
{
    return entry->priority >= FIRST_LIBRARY_PRIORITY ? LAST_RESERVED_PRIORITY : entry->priority;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (get_sort_priority(a) != get_sort_priority(b))
        return get_sort_priority(a) < get_sort_priority(b) ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static bool find_priority(const struct list_kind *kind, const char *section, int64_t *priority)
{
    size_t length = strlen(kind->section);
    if (kind->first_section && strcmp(section, kind->first_section) == 0)
        *priority = BEFORE_ALL;
    else if (strcmp(section, kind->section) == 0 || strcmp(section, kind->old_section) == 0)
        *priority = DEFAULT_PRIORITY;
    else if (has_prefix(section, kind->section) && section[length] == '.')
        *priority = strtol(section + length + 1, nullptr, 10);
    else
        return false;
    return true;
}

static void take_from_sections(struct pexe_context *ctx, const struct list_kind *kind,
                               struct entry **entries)
{
    FOR_EACH_VARIABLE (variable, ctx->module) {
        int64_t priority;
        if (LLVMIsDeclaration(variable) || !find_priority(kind, section_of(variable), &priority))
            continue;
        uint64_t step = LLVMPointerSize(ctx->layout);
        for (uint64_t at = 0; at + step <= size_of(ctx, LLVMGlobalGetValueType(variable));
             at += step) {
            struct entry entry = {priority, arrlenu(*entries), nullptr,
                                  constant_address(ctx, variable, (int64_t)at)};
            arrput(*entries, entry);
        }
        LLVMSetSection(variable, "");
    }
}

static void take_from_list(struct pexe_context *ctx, const struct list_kind *kind,
                           struct entry **entries)
{
    LLVMValueRef list = LLVMGetNamedGlobal(ctx->module, kind->variable);
    if (!list || LLVMIsDeclaration(list))
        return;
    for (unsigned i = 0; i < member_count(LLVMGlobalGetValueType(list)); i++) {
        LLVMValueRef record = LLVMGetAggregateElement(LLVMGetInitializer(list), i);
        LLVMValueRef priority = LLVMIsAConstantInt(LLVMGetAggregateElement(record, 0));
        struct entry entry = {priority ? (int64_t)LLVMConstIntGetZExtValue(priority) : 0,
                              arrlenu(*entries), LLVMGetAggregateElement(record, 1), nullptr};
        if (!LLVMIsNull(entry.function))
            arrput(*entries, entry);
    }
    LLVMDeleteGlobal(list);
}

/* A constructor may take argc, argv and envp, or the first few, and may return something. */
static void call_entry(struct pexe_context *ctx, LLVMValueRef runner, const struct entry *entry)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(runner);
    LLVMValueRef *arguments = parameters_of(runner);
    if (entry->function && LLVMIsAFunction(entry->function)
        && LLVMCountParams(entry->function) == 0) {
        build_call(ctx, entry->function, nullptr, 0);
    } else {
        LLVMValueRef callee = entry->function;
        if (!callee)
            callee = build_load(ctx, pointer_type(ctx), (struct place){entry->slot, 1, false});
        LLVMBuildCall2(ctx->builder, type, callee, arguments, (unsigned)arrlenu(arguments), "");
    }
    arrfree(arguments);
}

static void call_from_main(struct pexe_context *ctx, const struct list_kind *kind,
                           LLVMValueRef runner, LLVMValueRef main)
{
    position_at_entry(ctx, main);
    if (kind == &destructors) {
        build_named_call(ctx, "atexit", integer_type(ctx, 32), VALUES(runner));
        return;
    }
    LLVMValueRef *arguments = parameters_of(runner);
    for (unsigned i = 0; i < arrlenu(arguments); i++) {
        LLVMTypeRef type = LLVMTypeOf(arguments[i]);
        bool has_it = i < LLVMCountParams(main) && LLVMTypeOf(LLVMGetParam(main, i)) == type;
        arguments[i] = has_it ? LLVMGetParam(main, i) : LLVMConstNull(type);
    }
    build_call(ctx, runner, arguments, (unsigned)arrlenu(arguments));
    arrfree(arguments);
}

/* Takes over the name and the callers of the old one, if there is one. */
static LLVMValueRef add_runner(struct pexe_context *ctx, const struct list_kind *kind,
                               LLVMValueRef old)
{
    LLVMTypeRef parameters[] = {integer_type(ctx, 32), pointer_type(ctx), pointer_type(ctx)};
    unsigned count = kind == &constructors ? COUNT_OF(parameters) : 0;
    LLVMValueRef runner =
        begin_helper(ctx, kind->runner,
                     LLVMFunctionType(LLVMVoidTypeInContext(ctx->llvm), parameters, count, false));
    LLVMSetLinkage(runner, LLVMExternalLinkage);
    if (old) {
        take_name(runner, old);
        LLVMReplaceAllUsesWith(old, runner);
        LLVMSetLinkage(old, LLVMInternalLinkage);
    }
    return runner;
}

static void expand_list(struct pexe_context *ctx, const struct list_kind *kind)
{
    struct entry *entries = nullptr;
    take_from_sections(ctx, kind, &entries);
    take_from_list(ctx, kind, &entries);
    LLVMValueRef old = LLVMGetNamedFunction(ctx->module, kind->runner);
    if (!entries && !(old && LLVMIsDeclaration(old)))
        return;
    if (entries)
        qsort(entries, arrlenu(entries), sizeof *entries, compare_entries);

    LLVMValueRef runner = add_runner(ctx, kind, old);
    /* What an earlier run of this pass collected keeps its place ahead of the rest. */
    if (old && !LLVMIsDeclaration(old))
        arrins(entries, 0, ((struct entry){.function = old}));
    for (size_t i = 0; i < arrlenu(entries); i++)
        call_entry(ctx, runner, &entries[kind->is_reversed ? arrlenu(entries) - 1 - i : i]);
    LLVMBuildRetVoid(ctx->builder);
    arrfree(entries);

    LLVMValueRef main = find_definition(ctx->module, "main");
    if (old && LLVMIsDeclaration(old))
        LLVMDeleteFunction(old);
    else if (!old && main && !is_portable_module(ctx))
        call_from_main(ctx, kind, runner, main);
}

static void expand_ctors(struct pexe_context *ctx)
{
    expand_list(ctx, &constructors);
    expand_list(ctx, &destructors);
}

const struct pexe_pass expand_ctors_pass = {
    .name = "expand-ctors",
    .description = "Turn the lists of constructors and destructors into functions that call them",
    .run_on_module = expand_ctors,
};
