/* Runs passes, each after its prerequisites. */
#pragma once

#include <argp.h>

#include "finalize/registry.h"

struct manager {
    struct known_pass *registry;
    const char **print_after; /* Names of passes, or "all". */
    bool times_passes;
    bool verifies_each;
    bool skips_optimiser;
    bool has_late_passes;
    const char *input_name;
    LLVMModuleRef module;
};

/* --plugin, --print-after, --time-passes and --verify-each. Its input is a struct manager. */
extern const struct argp manager_options;

/* Fails if there is no such pass. */
struct known_pass *require_pass(const struct manager *manager, const char *name);
/* Adds each name of a list with commas, which it cuts up, to a growable array. */
void add_pass_names(const char ***names, char *list);
void run_pass(struct manager *manager, struct known_pass *known);
/* Fails if writing `output_path` would replace the input or a plugin. */
void protect_input_files(const struct manager *manager, const char *output_path);
const struct manager *manager_of(const struct pexe_context *ctx);
void dispose_manager(struct manager *manager);
