/* A constant has no definition, and is rematerialized where it is used. One that a loop uses gets a
 * definition before the loop, so that the allocator may keep it in a register. */
#pragma once

#include "translate/builtin/select/select.h"

/* Returns the value to use in the current block in place of `constant`. */
node_id hoist_constant(struct selector *selector, node_id constant);
/* For the loops that the current block enters. */
void define_hoisted_constants(struct selector *selector);
