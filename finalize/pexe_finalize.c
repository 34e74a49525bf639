/* pexe-finalize: a linked program in, a portable executable out. */
#include <string.h>

#include "finalize/crash_context.h"
#include "finalize/debug/prepare.h"
#include "finalize/freeze/freeze.h"
#include "finalize/input.h"
#include "finalize/ir/ir.h"
#include "finalize/manager.h"
#include "finalize/metadata_options.h"
#include "finalize/resource_limits.h"
#include "finalize/validate_input.h"
#include "support/base/options.h"
#include "support/os/file.h"

struct settings {
    struct manager manager;
    struct metadata_settings package;
    const char *output, *debug_file;
};

enum long_option { OPTION_DEBUG_FILE = 768 };

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "Write the pexe to FILE", 0},
    {nullptr, 'O', "LEVEL", 0, "0 skips whole-program optimisation; the default is 2", 0},
    {"debug-file", OPTION_DEBUG_FILE, "FILE", 0,
     "Write the names and debug information that the pexe leaves out to FILE", 0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct settings *settings = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &settings->manager;
        state->child_inputs[1] = &settings->package;
        return 0;
    case 'o': settings->output = argument; return 0;
    case OPTION_DEBUG_FILE: settings->debug_file = argument; return 0;
    case 'O':
        if (strcmp(argument, "0") != 0 && strcmp(argument, "2") != 0)
            fail("-O%s: the level is 0 or 2", argument);
        settings->manager.skips_optimiser = *argument == '0';
        return 0;
    case ARGP_KEY_ARG:
        if (settings->manager.input_name)
            argp_error(state, "give one linked program");
        settings->manager.input_name = argument;
        return 0;
    case ARGP_KEY_END:
        if (!settings->manager.input_name || !settings->output)
            argp_error(state, "give a linked program, and an output with -o");
        return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static void protect_inputs(const struct settings *settings, const char *output)
{
    protect_input_files(&settings->manager, output);
    for (size_t i = 0; i < arrlenu(settings->package.data_paths); i++)
        if (is_same_file(settings->package.data_paths[i], output))
            fail("%s: the output would replace a file given with --data", output);
}

static void run_stage(struct manager *manager, enum stage stage)
{
    static const struct {
        enum stage stage;
        const struct pexe_pass *pass;
    } list[] = {
#define PASS(stage, name) {STAGE_##stage, &name##_pass},
#include "finalize/pass_list.def"
#undef PASS
    };
    for (size_t i = 0; i < COUNT_OF(list); i++)
        if (list[i].stage == stage)
            run_pass(manager, require_pass(manager, list[i].pass->name));
}

static void run_plugins(struct manager *manager, enum pexe_point point)
{
    for (size_t i = 0; i < arrlenu(manager->registry); i++) {
        struct known_pass *known = &manager->registry[i];
        if (known->pass->point == point && !known->has_run)
            run_pass(manager, known);
    }
}

static void simplify(struct manager *manager, bool is_described)
{
    /* First, since an early pass may have built-in prerequisites, which look at it. */
    LLVMSetTarget(manager->module, PORTABLE_TRIPLE);
    run_plugins(manager, PEXE_EARLY);
    if (is_described)
        note_constant_variables(manager->module);
    run_stage(manager, STAGE_PREPARE);
    if (is_described)
        add_stand_in_subprograms(manager->module);
    run_stage(manager, STAGE_OPTIMISE);
    if (manager->has_late_passes) {
        run_plugins(manager, PEXE_LATE);
        manager->has_late_passes = false;
        run_stage(manager, STAGE_PREPARE);
    }
    run_stage(manager, STAGE_SIMPLIFY);
}

int main(int argc, char **argv)
{
    watch_cpu_limit();
    const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "LINKED -o APP.pexe",
        .doc = "Optimise, simplify and freeze a program linked by pexe-cc.",
        .children = (const struct argp_child[]){{.argp = &manager_options},
                                                {.argp = &metadata_options},
                                                {0}},
    };
    struct settings settings = {0};
    parse_options(&parser, argc, argv, &settings);
    struct manager *manager = &settings.manager;
    protect_inputs(&settings, settings.output);
    if (settings.debug_file) {
        protect_inputs(&settings, settings.debug_file);
        if (strcmp(settings.output, settings.debug_file) == 0
            || is_same_file(settings.output, settings.debug_file))
            fail("%s: the pexe and the debug file need different names", settings.output);
    }

    manager->module = read_input(manager->input_name);
    validate_program(manager->module, manager->input_name);
    simplify(manager, settings.debug_file);
    set_crash_context(EXIT_BUG, "%s: freezing crashed", manager->input_name);
    LLVMContextRef llvm = LLVMGetModuleContext(manager->module);
    freeze_to_file(manager->module, manager->input_name, &settings.package.metadata,
                   settings.output, settings.debug_file);
    manager->module = nullptr;
    LLVMContextDispose(llvm);
    free_metadata_settings(&settings.package);
    dispose_manager(manager);
    return EXIT_SUCCESS;
}
