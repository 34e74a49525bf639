/* Address selection. A 32-bit kernel does it itself (address_space_32.c); with a 64-bit one the
 * runtime keeps mappings below 4 GiB (address_space_64.c). Results are addresses or a portable
 * -errno. */
#pragma once

#include "translate/runtime/kernel.h"

/* The ends of the address space stay unmapped, so that an offset from a null or wrapped pointer
 * faults on every target. */
enum { GUARD_SIZE = 64 << 10 };

INLINE bool is_mappable(word address, uint64_t size)
{
    return address >= GUARD_SIZE && address + size <= (1ULL << 32) - GUARD_SIZE;
}

/* The flags are native, and the offset is in units of 4096 bytes. */
long map_memory(word address, word size, word protection, word flags, word fd, word offset);
long remap_memory(word old, word old_size, word new_size, word flags, word new);
long attach_segment(word id, word address, word flags);
/* Follows a change of RLIMIT_STACK. */
void grow_main_stack(uint64_t limit);

/* Maps the main stack, and returns the address of `size` bytes at its top. */
void *create_main_stack(size_t size, const uint8_t *random_bytes);
