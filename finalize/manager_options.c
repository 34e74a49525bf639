/* The options that pexe-finalize and pexe-opt share. Plugins are loaded and checked here, so a
 * mistake in one is found before any work is done. */
#include <string.h>

#include "finalize/manager.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"

enum option_key { OPTION_PLUGIN = 0x100, OPTION_PRINT_AFTER, OPTION_TIME, OPTION_VERIFY };

static const struct argp_option options[] = {
    {"plugin", OPTION_PLUGIN, "FILE", 0, "Load the passes of a plugin; may be repeated", 0},
    {"print-after", OPTION_PRINT_AFTER, "PASSES", 0,
     "Print the IR on standard error after these passes, or after 'all'", 0},
    {"time-passes", OPTION_TIME, nullptr, 0, "Print each pass's CPU time on standard error", 0},
    {"verify-each", OPTION_VERIFY, nullptr, 0, "Run LLVM's verifier after built-in passes too", 0},
    {0},
};

void add_pass_names(const char ***names, char *list)
{
    for (const char *name; (name = strsep(&list, ","));)
        if (*name)
            arrput(*names, name);
}

static void check_prerequisites(struct known_pass *registry, struct known_pass *known,
                                const struct known_pass *root)
{
    known->is_waiting = true;
    for (const char *const *name = known->pass->prerequisites; name && *name; name++) {
        struct known_pass *needed = find_pass(registry, *name);
        if (!needed)
            fail("%s: pass '%s' needs '%s', and there is no such pass", known->plugin,
                 known->pass->name, *name);
        if (needed->is_waiting)
            fail("%s: the prerequisites form a cycle: '%s' needs '%s', which waits for it",
                 known->plugin, known->pass->name, *name);
        if (root->pass->point == PEXE_EARLY && needed->pass->point == PEXE_LATE)
            fail("%s: the early pass '%s' needs the late pass '%s'", root->plugin, root->pass->name,
                 *name);
        check_prerequisites(registry, needed, root);
    }
    known->is_waiting = false;
}

static void check_settings(struct manager *manager)
{
    for (size_t i = 0; i < arrlenu(manager->registry); i++) {
        struct known_pass *known = &manager->registry[i];
        if (known->plugin)
            check_prerequisites(manager->registry, known, known);
        manager->has_late_passes |= known->pass->point == PEXE_LATE;
    }
    for (size_t i = 0; i < arrlenu(manager->print_after); i++)
        if (strcmp(manager->print_after[i], "all") != 0)
            require_pass(manager, manager->print_after[i]);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct manager *manager = state->input;
    switch (key) {
    case ARGP_KEY_INIT: manager->registry = list_built_in_passes(); return 0;
    case OPTION_PLUGIN: load_plugin(&manager->registry, argument); return 0;
    case OPTION_PRINT_AFTER: add_pass_names(&manager->print_after, argument); return 0;
    case OPTION_TIME: manager->times_passes = true; return 0;
    case OPTION_VERIFY: manager->verifies_each = true; return 0;
    case ARGP_KEY_END: check_settings(manager); return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

const struct argp manager_options = {.options = options, .parser = parse_option};
