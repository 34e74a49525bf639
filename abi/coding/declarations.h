/* Everything in a module except the function bodies. */
#pragma once

#include "abi/coding/coder.h"

void code_declarations(struct coder *coder, struct module *module);
/* Continues from the frontier that the last group leaves. */
void code_variables(struct coder *coder, struct module *module);
