/* Which pages of the low 4 GiB are believed to be in use. Addresses and sizes are multiples of the
 * page size. */
#pragma once

#include "translate/runtime/kernel.h"

/* Searches run downwards from here, and above it only when the rest is full. */
void set_search_start(size_t address);
/* Returns 0 if there is no free range. */
size_t reserve_anywhere(size_t size, size_t alignment);
/* Returns the first address from `address` on whose state is `is_reserved`, or `limit`. */
size_t find_next_page(size_t address, size_t limit, bool is_reserved);
bool reserve_if_free(size_t address, size_t size);
void reserve_unconditionally(size_t address, size_t size);
void release_range(size_t address, size_t size);
