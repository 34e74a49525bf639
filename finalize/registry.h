/* Every pass that a command knows: the built-in ones, then those of its plugins. */
#pragma once

#include "finalize/plugin.h"

/* pass_list.def says what each stage is. */
enum stage { STAGE_PREPARE, STAGE_OPTIMISE, STAGE_SIMPLIFY, STAGE_EXTRA };

#define PASS(stage, name) extern const struct pexe_pass name##_pass;
#include "finalize/pass_list.def"
#undef PASS

struct known_pass {
    const struct pexe_pass *pass;
    const char *plugin; /* The file it came from, or null. */
    bool has_run;
    bool is_waiting; /* For its prerequisites. */
};

/* The registry is a growable array. */
struct known_pass *list_built_in_passes(void);
void load_plugin(struct known_pass **registry, const char *path);
/* null if there is none. */
struct known_pass *find_pass(struct known_pass *registry, const char *name);
