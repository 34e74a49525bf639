#pragma once

#include <llvm-c/Core.h>

/* Reads a linked file, bitcode or IR text into a new context. Fails unless the module is valid and
 * declares a layout. */
LLVMModuleRef read_input(const char *path);
/* Disposes of the context too. */
void dispose_module(LLVMModuleRef module);
