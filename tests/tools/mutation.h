/* Random changes to a module in memory, drawn from random(). The result can be written, but need
 * not be valid. */
#pragma once

#include "abi/module.h"

uint32_t below(size_t limit);
/* The function must be valid. */
void mutate_function(struct module *module, uint32_t index);
void mutate_declaration(struct module *module);
