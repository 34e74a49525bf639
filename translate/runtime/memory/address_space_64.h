/* Shared by the mappings and the main stack under a 64-bit kernel. */
#pragma once

#include "translate/runtime/kernel.h"

struct address_range {
    size_t start, end;
};

/* These return `address`, -EEXIST if the range is occupied, or another portable -errno. */
long map_without_replacing(size_t address, size_t size, word protection, word flags, word fd,
                           size_t offset);
long map_placeholder(size_t address, size_t size);

/* All that the main stack may grow into, and the gap below that. */
struct address_range get_main_stack_range(void);
