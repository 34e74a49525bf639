#include "translate/commands/builtin_backend.h"

#include "support/base/containers.h"

static struct builtin_options compiler_options;
static struct builtin_compiler **compilers; /* By thread, each created at its first use. */

static bool is_builtin_function(const struct translation *translation, uint32_t function)
{
    return !translation->is_builtin_function || translation->is_builtin_function[function];
}

/* A unit is one group. */
static struct unit *plan_units(const struct translation *translation)
{
    const struct module *module = &translation->reader->module;
    struct unit *units = nullptr;
    for (uint32_t i = 0; i < arrlenu(module->groups); i++) {
        struct unit unit = {};
        arrput(unit.groups, i);
        arrput(units, unit);
    }
    return units;
}

static bool compile_unit(const struct translation *translation, const struct unit *unit,
                         unsigned thread_index, struct compiled_unit *output,
                         struct validation_error *error)
{
    struct module_reader *reader = translation->reader;
    if (!compilers[thread_index])
        compilers[thread_index] =
            create_builtin_compiler(&reader->module, translation->machine, compiler_options);
    struct group group = reader->module.groups[*unit->groups];
    bool is_valid = read_group(reader, *unit->groups, error);
    for (uint32_t i = group.first_function;
         is_valid && i < group.first_function + group.function_count; i++) {
        if (!is_builtin_function(translation, i))
            continue;
        arrput(output->functions, (struct machine_code){.function = i});
        is_valid = compile_function(compilers[thread_index], i, &arrlast(output->functions), error);
    }
    release_group(reader, *unit->groups);
    return is_valid;
}

const struct backend *create_builtin_backend(const struct translation *translation,
                                             struct builtin_options options)
{
    static const struct backend backend = {
        .plan_units = plan_units, .compile_unit = compile_unit, .is_streamed = true};
    compiler_options = options;
    compilers = allocate(translation->thread_count, sizeof(struct builtin_compiler *));
    return &backend;
}

void free_builtin_backend(const struct translation *translation)
{
    for (unsigned i = 0; i < translation->thread_count; i++)
        if (compilers[i])
            free_builtin_compiler(compilers[i]);
    free(compilers);
}
