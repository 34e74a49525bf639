/* The finalizer's part of support/llvm/implicit_pointers.h. */
#pragma once

#include "support/llvm/implicit_pointers.h"

/* A hash map, to be freed with hmfree. */
struct pointer_annotation *read_pointer_facts(LLVMModuleRef module);
/* A marker expression for the variable of a record at this location, or null if it is not known to
 * point at another. */
LLVMValueRef find_pointer_marker(LLVMModuleRef module, struct pointer_annotation *facts,
                                 LLVMValueRef variable, LLVMMetadataRef location);
