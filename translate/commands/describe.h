/* pexe-inspect's description of a valid pexe. docs/store.md lists the fields. */
#pragma once

#include <jansson.h>

#include "support/package/load.h"

json_t *describe_pexe(const struct loaded_pexe *pexe, const struct container *container,
                      size_t instruction_count);
/* Prints `description` in human-readable form. */
void print_description(const char *path, const json_t *description);
