/* Makes a module behave, when it is linked with others, as it would if it were loaded with them. */
#pragma once

#include "frontend/linker/shared_library.h"

/* Gives internal linkage to hidden symbols, and to those that a version script makes local. */
void localize_hidden_symbols(const struct request *request, LLVMModuleRef module);
/* Edits the module. `needed_units` is a stb_ds array. */
struct unit make_library_unit(const struct request *request, LLVMModuleRef module,
                              const struct unit *needed_units);
