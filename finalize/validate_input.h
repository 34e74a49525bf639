#pragma once

#include <llvm-c/Core.h>

/* Fails unless the module is a linked program whose sizes, alignments and pointers the portable
 * machine can have. The name is for messages. */
void validate_program(LLVMModuleRef module, const char *name);
