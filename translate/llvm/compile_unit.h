/* From one unit to one object file: reading, lowering, optimization and code generation. */
#pragma once

#include "translate/llvm/llvm_machine.h"

/* False if the unit's code is rejected; otherwise `object` is to be freed. */
bool compile_llvm_unit(struct module_reader *reader, const struct unit *unit,
                       const struct llvm_machine *machine, struct bytes *object,
                       struct validation_error *error);
