/* Loading the LLVM back end on demand. */
#pragma once

#include "translate/llvm/module.h"

/* Returns null if the back end or libLLVM is not installed. */
const struct llvm_module *try_load_llvm(void);
/* Fails instead, with a message that names `option` as what needs LLVM. */
const struct llvm_module *load_llvm(const char *option);
