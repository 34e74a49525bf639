/* LLVM's global state: its code generators, its options and its fatal errors. */
#pragma once

#include "translate/llvm/targets.h"

/* Call it once, before any thread starts. */
void initialize_llvm(const struct llvm_target *target, bool is_for_debugging);
