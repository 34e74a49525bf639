/* -Map. Addresses are chosen by the translator, so the map has none. */
#pragma once

#include <llvm-c/Types.h>

/* Lists the files, a stb_ds array, and the module's definitions. "-" is standard output. */
void write_link_map(const char *path, const char *const *files, LLVMModuleRef module);
