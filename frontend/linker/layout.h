#pragma once

#include <llvm-c/Types.h>

/* Fails if the program needs its functions or variables placed as no pexe places them. */
void require_portable_layout(LLVMModuleRef module);
