#include "translate/commands/translate_pexe.h"

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "translate/commands/function_ranges.h"
#include "translate/commands/load_llvm.h"
#include "translate/common/worker_pool.h"
#include "translate/link/linker.h"

/* Returns null if the built-in back end is to compile every function. */
static const struct llvm_module *select_llvm(const struct machine *machine,
                                             const struct translation_options *options)
{
    bool has_builtin = has_builtin_target(machine->target);
    if (!has_builtin && (options->backend == BACKEND_BUILTIN || options->builtin_functions))
        fail("the built-in back end does not support the target %s", machine->target->name);
    if (options->backend == BACKEND_BUILTIN)
        return nullptr;
    if (options->backend == BACKEND_LLVM)
        return load_llvm("--backend llvm");
    if (options->debug_file)
        return load_llvm("--debug-file");
    if (options->builtin_functions)
        return load_llvm("--builtin-functions");
    if (!has_builtin)
        return load_llvm(machine->target->name);
    return options->prefers_translation_speed ? nullptr : try_load_llvm();
}

static void compile_or_fail(const struct loaded_pexe *pexe, const struct backend *backend,
                            const struct translation *translation, unit_consumer *consume,
                            void *context)
{
    struct validation_error error = {};
    if (!compile_module(backend, translation, consume, context, &error))
        fail_validation(pexe->name, &error);
}

static void link_unit(void *linker, struct compiled_unit *unit)
{
    if (unit->object.data)
        add_object(linker, unit->object);
    unit->object = (struct bytes){};
    for (size_t i = 0; i < arrlenu(unit->functions); i++)
        add_machine_code(linker, &unit->functions[i]);
}

static void keep_object(void *object, struct compiled_unit *unit)
{
    *(struct bytes *)object = unit->object;
    unit->object = (struct bytes){};
}

void translate_pexe(struct loaded_pexe *pexe, const struct machine *machine,
                    const struct translation_options *options, const struct output *output)
{
    const struct module *module = &pexe->reader.module;
    struct digest module_id = compute_digest(pexe->members.module);
    bool *is_builtin_function =
        options->builtin_functions ? select_functions(module, options->builtin_functions) : nullptr;
    struct translation translation = {.reader = &pexe->reader,
                                      .machine = machine,
                                      .is_builtin_function = is_builtin_function,
                                      .thread_count = options->thread_count};
    const struct llvm_module *llvm = select_llvm(machine, options);
    if (options->debug_file) {
        llvm->open_debug_file(options->debug_file);
        llvm->require_same_build(module_id.text, pexe->name);
    }
    bool preserves_variables = options->debug_file && options->prefers_translation_speed;
    const struct backend *llvm_backend =
        llvm ? llvm->create_backend(&translation, preserves_variables) : nullptr;

    if (options->debug_file) {
        struct bytes object = {};
        compile_or_fail(pexe, llvm_backend, &translation, keep_object, &object);
        struct bytes executable = llvm->link_debug_executable(object, module, machine, module_id);
        write_file(output->temporary_path, executable);
        free(executable.data);
        free(object.data);
        return;
    }
    struct linker *linker = create_linker(module, machine, output);
    if (llvm_backend)
        compile_or_fail(pexe, llvm_backend, &translation, link_unit, linker);
    if (!llvm_backend || is_builtin_function) {
        compile_or_fail(pexe, create_builtin_backend(&translation, options->builtin), &translation,
                        link_unit, linker);
        free_builtin_backend(&translation);
    }
    finish_link(linker, module_id);
    free(is_builtin_function);
}
