/* Adds to a debug translation's DWARF what LLVM cannot write. No entry moves. */
#pragma once

#include "support/elf/elf_file.h"

void patch_dwarf(struct elf_file *elf);
