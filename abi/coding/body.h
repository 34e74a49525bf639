/* The bodies of one group's functions. */
#pragma once

#include "abi/coding/form.h"

void code_group(struct coder *coder, struct form_table *forms, struct module *module,
                struct group group);
