/* An x32 object file as an x86-64 one, with the same code and data. */
#pragma once

#include "support/os/file.h"

/* The object is LLVM's own output, and is trusted. The result is to be freed. */
struct bytes convert_to_elf64(struct bytes object);
