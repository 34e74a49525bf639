/* Register allocation: sets every operand's register, and adds the moves and spill slots. */
#pragma once

#include "translate/builtin/ir/machine_ir.h"

/* With a `register_limit`, each class has about that many registers, half of them callee-saved. */
void allocate_registers(struct machine_function *function, unsigned register_limit);

/* Proves that every operand's location holds its value on every path, or reports a bug. */
void check_allocation(const struct machine_function *function, uint32_t function_index);
