#include "frontend/linker/library_module.h"

#include <inttypes.h>
#include <llvm-c/Comdat.h>
#include <string.h>

#include "frontend/ir.h"
#include "frontend/linker/loader.h"
#include "frontend/linker/stack_size.h"
#include "frontend/linker/symbols.h"
#include "frontend/linker/version_script.h"
#include "support/base/containers.h"
#include "support/base/digest.h"
#include "support/base/linked_program.h"
#include "support/base/strings.h"
#include "support/llvm/helpers.h"

struct constructor {
    LLVMValueRef entry; /* {priority, function, key} */
    unsigned position;
};

static uint64_t get_priority(const struct constructor *constructor)
{
    return LLVMConstIntGetZExtValue(LLVMGetAggregateElement(constructor->entry, 0));
}

static int compare_constructors(const void *first_element, const void *second_element)
{
    const struct constructor *first = first_element;
    const struct constructor *second = second_element;
    if (get_priority(first) != get_priority(second))
        return get_priority(first) < get_priority(second) ? -1 : 1;
    return first->position < second->position ? -1 : 1;
}

/* Gives the whole list one priority, and keeps its order. */
static void set_priority(LLVMValueRef list, uint64_t priority)
{
    if (!list)
        return;
    LLVMTypeRef entry_type = LLVMGetElementType(LLVMGlobalGetValueType(list));
    size_t count = LLVMGetArrayLength2(LLVMGlobalGetValueType(list));
    struct constructor *sorted = allocate(count, sizeof *sorted);
    for (unsigned i = 0; i < count; i++)
        sorted[i] = (struct constructor){LLVMGetAggregateElement(LLVMGetInitializer(list), i), i};
    qsort(sorted, count, sizeof *sorted, compare_constructors);
    LLVMValueRef *entries = nullptr;
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef fields[] = {
            LLVMConstInt(LLVMStructGetTypeAtIndex(entry_type, 0), priority, false),
            LLVMGetAggregateElement(sorted[i].entry, 1),
            LLVMGetAggregateElement(sorted[i].entry, 2),
        };
        arrput(entries, LLVMConstNamedStruct(entry_type, fields, COUNT_OF(fields)));
    }
    LLVMSetInitializer(list, LLVMConstArray2(entry_type, entries, count));
    arrfree(entries);
    free(sorted);
}

static void make_local(LLVMValueRef symbol)
{
    LLVMSetVisibility(symbol, LLVMDefaultVisibility);
    LLVMSetLinkage(symbol, LLVMInternalLinkage);
}

/* libc++ compares types by the address of their name, where libstdc++ compares the strings. So that
 * exceptions and dynamic_cast work across libraries as they do with libstdc++, a program has one
 * copy of each name, whatever its visibility. Types with internal linkage stay distinct. */
static bool is_shared_type_name(LLVMValueRef symbol)
{
    const char *name = symbol_name(symbol);
    return LLVMIsAGlobalVariable(symbol) && is_definition(symbol) && has_prefix(name, "_ZTS")
        && (LLVMGetComdat(symbol) || !matches_any(name, "*_GLOBAL__N_* *[$.]* _ZTS*Z[0-9LN]*"));
}

void localize_hidden_symbols(const struct request *request, LLVMModuleRef module)
{
    struct version_script script = read_version_scripts(request->version_scripts);
    LLVMValueRef *globals = list_globals(module);
    for (size_t i = 0; i < arrlenu(globals); i++) {
        /* lld has done most. It skips those named by -u, `used` ones, and libc's names. */
        const char *name = symbol_name(globals[i]);
        if (is_shared_type_name(globals[i])) {
            LLVMSetLinkage(globals[i], LLVMWeakODRLinkage);
            LLVMSetVisibility(globals[i], LLVMDefaultVisibility);
        } else if (is_exported(globals[i]) && strcmp(name, ENTRY_NAME) != 0) {
            const struct symbol_pattern *pattern = match_symbol(&script, name);
            if (LLVMGetVisibility(globals[i]) == LLVMHiddenVisibility
                || (pattern && pattern->is_local))
                make_local(globals[i]);
        }
        /* The group would displace another module's exported one of the same name. */
        if (LLVMIsAGlobalObject(globals[i]) && !is_exported(globals[i]))
            LLVMSetComdat(globals[i], nullptr);
    }
    arrfree(globals);
}

static bool is_bound_locally(const struct request *request, struct version_script *dynamic_list,
                             LLVMValueRef symbol)
{
    if (LLVMGetVisibility(symbol) == LLVMProtectedVisibility)
        return true;
    struct symbolic_binding binding = request->binding;
    return (LLVMIsAFunction(get_alias_target(symbol)) ? binding.functions : binding.variables)
        && (!binding.skips_weak || LLVMGetLinkage(symbol) == LLVMExternalLinkage)
        && !match_symbol(dynamic_list, symbol_name(symbol));
}

/* Of exported symbols with one name, a program uses the first, so each becomes weak. Where the
 * library's own references must not be preempted, they keep the definition, and only an alias of it
 * is exported. */
static void export_symbols(const struct request *request, LLVMModuleRef module)
{
    struct version_script dynamic_list = read_version_scripts(request->dynamic_lists);
    for (size_t i = 0; i < arrlenu(request->dynamic_patterns); i++)
        add_symbol_pattern(&dynamic_list,
                           (struct symbol_pattern){.pattern = request->dynamic_patterns[i]});
    LLVMValueRef *globals = list_globals(module);
    for (size_t i = 0; i < arrlenu(globals); i++) {
        LLVMValueRef symbol = globals[i];
        if (!is_exported(symbol) || is_shared_type_name(symbol))
            continue;
        if (LLVMGetFirstUse(symbol) && is_bound_locally(request, &dynamic_list, symbol)) {
            const char *name = format_string("%s", get_value_name(symbol));
            const char *local_name = format_string("%s.local", name);
            LLVMSetValueName2(symbol, local_name, strlen(local_name));
            make_local(symbol);
            add_weak_alias(symbol, name);
        } else if (LLVMGetLinkage(symbol) == LLVMExternalLinkage) {
            LLVMSetLinkage(symbol, LLVMWeakAnyLinkage);
        }
    }
    arrfree(globals);
}

static void rename_section_bound(LLVMModuleRef module, const char *prefix, const char *section,
                                 const char *new_section)
{
    LLVMValueRef bound = find_symbol(module, format_string("%s%s", prefix, section));
    const char *name = format_string("%s%s", prefix, new_section);
    if (bound && LLVMIsDeclaration(bound))
        LLVMSetValueName2(bound, name, strlen(name));
}

/* Each library has its own sections, and its own __start_NAME and __stop_NAME. */
static void rename_sections(LLVMModuleRef module, const char *library_name)
{
    struct digest digest =
        compute_digest((struct bytes){(uint8_t *)library_name, strlen(library_name)});
    FOR_EACH_VARIABLE (variable, module) {
        const char *section = LLVMGetSection(variable);
        if (!section || !*section || strchr(section, '.') || LLVMIsDeclaration(variable))
            continue;
        const char *new_section = format_string("%s_%.16s", section, digest.text);
        rename_section_bound(module, "__start_", section, new_section);
        rename_section_bound(module, "__stop_", section, new_section);
        LLVMSetSection(variable, new_section);
    }
}

static struct dynamic_symbol *list_dynamic_symbols(const struct request *request,
                                                   LLVMModuleRef module,
                                                   const struct unit *needed_units)
{
    struct version_script script = read_version_scripts(request->version_scripts);
    struct dynamic_symbol *symbols = nullptr;
    sh_new_arena(symbols);
    LLVMValueRef *globals = list_globals(module);
    for (size_t i = 0; i < arrlenu(globals); i++) {
        struct dynamic_symbol symbol = {symbol_name(globals[i]), "", SYMBOL_DEFINED};
        if (is_shared_type_name(globals[i])) {
            symbol.version = "";
        } else if (is_exported(globals[i])) {
            const struct symbol_pattern *pattern = match_symbol(&script, symbol.key);
            symbol.version = pattern ? pattern->version : "";
            if (!*symbol.version && request->has_default_version)
                symbol.version = get_library_name(request);
        } else if (!is_definition(globals[i]) && !has_prefix(symbol.key, "llvm.")) {
            bool is_weak = LLVMGetLinkage(globals[i]) == LLVMExternalWeakLinkage;
            symbol.kind = is_weak ? SYMBOL_WEAK_UNDEFINED : SYMBOL_UNDEFINED;
            ptrdiff_t index = find_exporter(needed_units, symbol.key, nullptr);
            if (index >= 0)
                symbol.version = find_export(needed_units[index], symbol.key)->version;
        } else {
            continue;
        }
        shputs(symbols, symbol);
    }
    arrfree(globals);
    return symbols;
}

struct unit make_library_unit(const struct request *request, LLVMModuleRef module,
                              const struct unit *needed_units)
{
    export_symbols(request, module);
    rename_sections(module, get_library_name(request));
    if (request->stack_size)
        record_library_stack_size(module, request->stack_size);

    /* A library starts before the program and after those it needs, which each need fewer. */
    uint64_t priority = FIRST_LIBRARY_PRIORITY + arrlenu(needed_units);
    set_priority(LLVMGetNamedGlobal(module, "llvm.global_ctors"), priority);
    set_priority(LLVMGetNamedGlobal(module, "llvm.global_dtors"), priority);
    FOR_EACH_VARIABLE (variable, module) {
        const char *section = LLVMGetSection(variable);
        if (section && matches_any(section, ".init_array .fini_array"))
            LLVMSetSection(variable, format_string("%s.%" PRIu64, section, priority));
    }
    struct unit unit = {.name = get_library_name(request), .bitcode = write_bitcode(module)};
    unit.symbols = list_dynamic_symbols(request, module, needed_units);
    return unit;
}
