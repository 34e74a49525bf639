/* What the plugin and the linker both do with a module. */
#pragma once

#include <llvm-c/Core.h>

#include "support/os/file.h"

/* Functions, variables and aliases, as a stb_ds array. */
LLVMValueRef *list_globals(LLVMModuleRef module);
/* Returns null if the module has no such function, variable or alias. */
LLVMValueRef find_symbol(LLVMModuleRef module, const char *name);
bool has_attribute(LLVMValueRef function, const char *name);
/* The symbol's name in the linker's eyes. */
const char *symbol_name(LLVMValueRef global);
/* "FILE:LINE[:COLUMN]" of an instruction, function or variable, to be freed; null if unknown. */
char *source_location(LLVMValueRef value);

/* The module as bitcode, with its marker strings. To be freed. */
struct bytes write_bitcode(LLVMModuleRef module);
/* configure and CMake learn sizes and byte order by searching a compiled file for strings, which
 * bitcode hides. This returns the bitcode with a last block, skipped by readers, that holds the
 * module's small arrays as plain bytes. To be freed. */
struct bytes with_marker_strings(struct bytes bitcode, LLVMModuleRef module);
