/* From simple IR, as docs/architecture.md defines it, to a pexe. */
#pragma once

#include <llvm-c/Core.h>

#include "abi/package_metadata.h"

/* Verifies what it writes. Anything that the format cannot hold ends the command.
 * `debug_path` may be null. Disposes of the module, but not of its context. */
void freeze_to_file(LLVMModuleRef module, const char *input_name,
                    const struct package_metadata *metadata, const char *output_path,
                    const char *debug_path);
