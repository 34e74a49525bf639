/* What the debug file needs done before the optimiser runs. Neither step changes any code. */
#pragma once

#include "support/llvm/metadata.h"

/* Adds CONSTANT_LIST, since a variable that is never written may be folded away or dropped. */
void note_constant_variables(LLVMModuleRef module);

/* Code keeps its source only when inlined into a function that has debug information, so this gives
 * each other function a stand-in. */
void add_stand_in_subprograms(LLVMModuleRef module);
bool is_stand_in(LLVMMetadataRef scope);
