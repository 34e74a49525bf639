#include "frontend/linker/loader.h"

#include <string.h>

#include "frontend/ir.h"
#include "frontend/linker/resolve.h"
#include "frontend/linker/symbols.h"
#include "support/base/containers.h"

const struct dynamic_symbol *find_export(struct unit unit, const char *name)
{
    const struct dynamic_symbol *symbol = shgetp_null(unit.symbols, name);
    return symbol && symbol->kind == SYMBOL_DEFINED ? symbol : nullptr;
}

ptrdiff_t find_exporter(const struct unit *units, const char *name, const char *version)
{
    for (ptrdiff_t i = 0; i < arrlen(units); i++) {
        const struct dynamic_symbol *symbol = find_export(units[i], name);
        if (symbol && (!version || !*symbol->version || strcmp(symbol->version, version) == 0))
            return i;
    }
    return -1;
}

static bool exports_symbol(LLVMModuleRef module, const char *name)
{
    LLVMValueRef symbol = find_symbol(module, name);
    return symbol && is_exported(symbol);
}

static ptrdiff_t find_unit(const struct unit *units, const char *name)
{
    for (ptrdiff_t i = 0; i < arrlen(units); i++)
        if (strcmp(units[i].name, name) == 0)
            return i;
    return -1;
}

/* Lists the needed libraries' own units, then their dependencies. A copy of a dependency is used
 * only if the command line does not name that library. */
static struct unit *list_loaded_units(const struct library *libraries, const struct unit *own_units,
                                      const bool *is_needed)
{
    struct unit *units = nullptr;
    size_t *queue = nullptr; /* Indices of libraries. */
    for (size_t i = 0; i < arrlenu(libraries); i++)
        if (is_needed[i] && find_unit(units, own_units[i].name) < 0) {
            arrput(units, own_units[i]);
            arrput(queue, i);
        }
    for (size_t i = 0; i < arrlenu(queue); i++) {
        const struct unit *dependencies = libraries[queue[i]].units;
        for (size_t j = 1; j < arrlenu(dependencies); j++) {
            if (find_unit(units, dependencies[j].name) >= 0)
                continue;
            ptrdiff_t index = find_unit(own_units, dependencies[j].name);
            arrput(units, index < 0 ? dependencies[j] : own_units[index]);
            if (index >= 0)
                arrput(queue, (size_t)index);
        }
    }
    arrfree(queue);
    return units;
}

/* A library may rely on another that it was not linked with. Returns the index of that one in
 * `own_units`, or -1. */
static ptrdiff_t find_missing_library(LLVMModuleRef module, const struct unit *loaded_units,
                                      const struct unit *own_units)
{
    for (size_t i = 0; i < arrlenu(loaded_units); i++)
        for (size_t j = 0; j < shlenu(loaded_units[i].symbols); j++) {
            const struct dynamic_symbol *symbol = &loaded_units[i].symbols[j];
            if (symbol->kind != SYMBOL_UNDEFINED || exports_symbol(module, symbol->key)
                || find_exporter(loaded_units, symbol->key, nullptr) >= 0)
                continue;
            ptrdiff_t index = find_exporter(own_units, symbol->key, nullptr);
            if (index >= 0 && find_unit(loaded_units, own_units[index].name) < 0)
                return index;
        }
    return -1;
}

struct unit *select_units(LLVMModuleRef module, const struct library *libraries)
{
    struct unit *own_units = nullptr;
    bool *is_needed = allocate(arrlenu(libraries), sizeof *is_needed);
    for (size_t i = 0; i < arrlenu(libraries); i++) {
        arrput(own_units, libraries[i].units[0]);
        is_needed[i] = !libraries[i].is_as_needed;
    }
    LLVMValueRef *globals = list_globals(module);
    for (size_t i = 0; i < arrlenu(globals); i++) {
        if (is_definition(globals[i]) || LLVMGetLinkage(globals[i]) == LLVMExternalWeakLinkage)
            continue;
        ptrdiff_t index = find_exporter(own_units, symbol_name(globals[i]), nullptr);
        if (index >= 0)
            is_needed[index] = true;
    }
    arrfree(globals);

    struct unit *units = list_loaded_units(libraries, own_units, is_needed);
    for (ptrdiff_t index; (index = find_missing_library(module, units, own_units)) >= 0;) {
        is_needed[index] = true;
        arrfree(units);
        units = list_loaded_units(libraries, own_units, is_needed);
    }
    arrfree(own_units);
    free(is_needed);
    return units;
}

static LLVMModuleRef get_unit_module(LLVMModuleRef *modules, const struct unit *units, size_t index)
{
    if (!modules[index])
        modules[index] = parse_module(units[index].bitcode, units[index].name);
    return modules[index];
}

void bind_versioned_symbols(LLVMModuleRef program, struct unit *units)
{
    LLVMModuleRef *modules = allocate(arrlenu(units), sizeof(LLVMModuleRef));
    for (size_t i = 0; i < arrlenu(units); i++)
        for (size_t j = 0; j < shlenu(units[i].symbols); j++) {
            const char *name = units[i].symbols[j].key, *version = units[i].symbols[j].version;
            ptrdiff_t exporter = *version ? find_exporter(units, name, version) : -1;
            if (exporter <= 0 || exporter == find_exporter(units, name, nullptr)
                || exports_symbol(program, name))
                continue;
            const char *unique_name = format_string("%s.unit%td", name, exporter);
            LLVMModuleRef defining_module = get_unit_module(modules, units, (size_t)exporter);
            if (!find_symbol(defining_module, unique_name))
                add_weak_alias(find_symbol(defining_module, name), unique_name);
            redirect_symbol(get_unit_module(modules, units, i), name, unique_name);
        }
    for (size_t i = 0; i < arrlenu(units); i++)
        if (modules[i])
            units[i].bitcode = write_bitcode(modules[i]);
    free(modules);
}
