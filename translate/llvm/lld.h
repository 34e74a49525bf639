/* Links a debug translation. Our own linker does not handle its DWARF. */
#pragma once

#include "abi/module.h"
#include "support/base/digest.h"
#include "translate/target/machine.h"

/* Returns the executable, to be freed. */
struct bytes link_debug_executable(struct bytes object, const struct module *module,
                                   const struct machine *machine, struct digest module_id);
