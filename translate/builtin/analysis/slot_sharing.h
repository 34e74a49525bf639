/* Frame objects for a function's slots. Slots that never exist together share one. */
#pragma once

#include "abi/module.h"
#include "translate/builtin/ir/ir.h"

/* Returns the frame object of each slot instruction, by instruction index, in the arena. The object
 * of a slot that is more aligned than the stack includes the padding. */
uint32_t *assign_slot_objects(struct ir_function *function, const struct module *module,
                              const struct function *source);
