#include "translate/llvm/plan.h"

#include "support/base/containers.h"

/* Whether LLVM compiles a function of the group that has all of `flags`. */
static bool has_llvm_function(const struct module *module, const struct llvm_machine *machine,
                              struct group group, enum function_flag flags)
{
    for (uint32_t i = group.first_function; i < group.first_function + group.function_count; i++)
        if (is_llvm_function(machine, i) && (module->functions[i].flags & flags) == flags)
            return true;
    return false;
}

static bool variable_uses_labels(const struct variable *variable)
{
    for (size_t i = 0; i < arrlenu(variable->relocations); i++)
        if (variable->relocations[i].target.kind == OPERAND_LABEL)
            return true;
    return false;
}

/* A label has no symbol, so the functions and variables that use labels form one unit. The linker
 * defines the other variables. Debug information cannot be shared between objects either, so in a
 * debug translation that unit is the whole program. */
struct unit *plan_llvm_units(const struct module *module, const struct llvm_machine *machine)
{
    struct unit *units = nullptr, inseparable = {};
    for (uint32_t i = 0; i < arrlenu(module->groups); i++) {
        if (machine->debug_file
            || has_llvm_function(module, machine, module->groups[i], FUNCTION_USES_LABELS)) {
            arrput(inseparable.groups, i);
        } else if (has_llvm_function(module, machine, module->groups[i], 0)) {
            arrput(units, (struct unit){});
            arrput(arrlast(units).groups, i);
        }
    }
    for (uint32_t i = 0; inseparable.groups && i < arrlenu(module->variables); i++)
        if (machine->debug_file || variable_uses_labels(&module->variables[i]))
            arrput(inseparable.variables, i);
    if (inseparable.groups)
        arrput(units, inseparable);
    return units;
}
