/* Finds what only one kind of CPU could run, in a module that is already optimised. */
#pragma once

#include <llvm-c/Types.h>

struct unportable {
    LLVMValueRef place; /* An instruction, a function or a variable; null for module assembly. */
    const char *construct;
};

/* Returns a stb_ds array. */
struct unportable *find_unportable(LLVMModuleRef module);
