/* Disassembly of a verified module. */
#pragma once

#include <stdio.h>

#include "abi/module.h"

void print_signature(FILE *out, const struct module *module, uint32_t index);
/* The function's group must have been read. */
void print_function(FILE *out, const struct module *module, uint32_t index);
void print_variable(FILE *out, const struct module *module, uint32_t index);

/* Indexed by bit position. */
extern const char *const feature_names[];
extern const char *const instruction_flag_names[19];
extern const char *const function_flag_names[7];

extern const char *const update_names[UPDATE_COUNT];
