/* From a stable module to LLVM IR with 32-bit pointers. Offsets and sizes are all in bytes, so the
 * IR means the same under any target's alignments. */
#pragma once

#include <llvm-c/Core.h>

#include "translate/llvm/llvm_machine.h"

/* The unit's groups must have been read. */
void lower_unit(LLVMModuleRef output, const struct module *module, const struct unit *unit,
                const struct llvm_machine *machine);
