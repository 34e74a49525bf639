#include "translate/llvm/module.h"

#include "translate/llvm/compile_unit.h"
#include "translate/llvm/heap.h"
#include "translate/llvm/initialize.h"
#include "translate/llvm/lld.h"
#include "translate/llvm/plan.h"
#include "translate/llvm/source_location.h"

/* LLVM's own settings are global, so a process has one instance of the back end. */
static struct debug_file debug_file;
static struct llvm_machine llvm_machine;

static void open_debug_file(const char *path)
{
    debug_file = read_debug_file(path);
}

static void check_build(const char *module_id, const char *owner)
{
    require_same_build(&debug_file, module_id, owner);
}

static struct unit *plan_units(const struct translation *translation)
{
    return plan_llvm_units(&translation->reader->module, &llvm_machine);
}

static bool compile_unit(const struct translation *translation, const struct unit *unit, unsigned,
                         struct compiled_unit *output, struct validation_error *error)
{
    return compile_llvm_unit(translation->reader, unit, &llvm_machine, &output->object, error);
}

static const struct backend *create_backend(const struct translation *translation,
                                            bool preserves_variables)
{
    static const struct backend backend = {.plan_units = plan_units, .compile_unit = compile_unit};
    prefer_large_pages();
    initialize_llvm(&llvm_targets[translation->machine->target->id], debug_file.path);
    llvm_machine = describe_machine_to_llvm(translation->machine);
    llvm_machine.preserves_variables = preserves_variables;
    llvm_machine.is_builtin_function = translation->is_builtin_function;
    llvm_machine.debug_file = debug_file.path ? &debug_file : nullptr;
    return &backend;
}

static const struct source_map *get_source_map(void)
{
    static struct source_map map;
    if (!map.context)
        map = load_source_map(&debug_file);
    return &map;
}

static uint32_t count_described_functions(void)
{
    return get_source_map()->function_count;
}

static void print_location(struct instruction_location location)
{
    print_source_location(get_source_map(), location);
}

const struct llvm_module llvm_module = {
    .open_debug_file = open_debug_file,
    .require_same_build = check_build,
    .create_backend = create_backend,
    .link_debug_executable = link_debug_executable,
    .count_described_functions = count_described_functions,
    .print_source_location = print_location,
};
