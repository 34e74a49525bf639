/* From an instruction of the pexe to its source location, through the debug file. */
#pragma once

#include "support/llvm/debug_file.h"
#include "translate/common/address_map.h"

struct source_map {
    LLVMContextRef context;
    LLVMValueRef *functions;
    uint32_t function_count;
};

struct source_map load_source_map(const struct debug_file *file);
/* Prints a line on standard output, and one more for each function that inlines the code. */
void print_source_location(const struct source_map *map, struct instruction_location location);
