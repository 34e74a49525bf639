#pragma once

#include <llvm-c/Types.h>

/* Mends the invalid IR that clang makes of some loose C, and that its own code generator lets by.
 */
void repair_module(LLVMModuleRef module);
/* Under -fsanitize=kcfi, clang defines symbols for assembly files to use, in module-level assembly.
 */
void remove_kcfi_symbols(LLVMModuleRef module);
