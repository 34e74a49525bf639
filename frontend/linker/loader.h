/* What a dynamic loader decides at run time, decided at link time: which shared libraries a module
 * needs, and which definition each versioned reference binds to. Lists are stb_ds arrays. */
#pragma once

#include "frontend/linker/shared_library.h"

/* A shared library on the command line. */
struct library {
    struct unit *units; /* Its own, then copies of those that it needs. */
    bool is_as_needed;
};

/* Returns the units that `module` needs, once each, in symbol lookup order. */
struct unit *select_units(LLVMModuleRef module, const struct library *libraries);
/* Returns null unless the unit exports `name`. */
const struct dynamic_symbol *find_export(struct unit unit, const char *name);
/* Returns the index of the first unit that exports `name`, or -1. If `version` is not null, the
 * definition must have that version, or none. */
ptrdiff_t find_exporter(const struct unit *units, const char *name, const char *version);
/* lld binds a name to its first definition. Where a versioned reference needs a later one, this
 * gives both another name, and replaces the units' bitcode. */
void bind_versioned_symbols(LLVMModuleRef program, struct unit *units);
