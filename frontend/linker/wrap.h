/* --wrap. As in GNU ld it renames only an object's undefined symbols, so it has to be applied to
 * each object before they are merged. */
#pragma once

#include "frontend/linker/request.h"

/* Returns the path of an edited copy of the object or archive, or `path` if it needs no edit. */
const char *wrap_symbols_in_file(const struct request *request, const char *path);
