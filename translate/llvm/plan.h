/* How a program is divided among object files. */
#pragma once

#include "translate/llvm/llvm_machine.h"

/* Returns an stb_ds array. */
struct unit *plan_llvm_units(const struct module *module, const struct llvm_machine *machine);
