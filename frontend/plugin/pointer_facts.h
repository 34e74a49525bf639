/* The compiler's part of support/llvm/implicit_pointers.h. */
#pragma once

#include <llvm-c/Core.h>

/* If clang has embedded the module as it was before optimisation, this replaces that with facts. */
void note_pointer_facts(LLVMModuleRef module);
