/* The argument of --builtin-functions. */
#pragma once

#include "abi/module.h"

/* `ranges` is "even", "odd", or a list such as "3,10-19,50-". Returns one element per function, to
 * be freed. All functions that use labels get the value of the first of them. */
bool *select_functions(const struct module *module, const char *ranges);
