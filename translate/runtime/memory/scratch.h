/* Temporary memory for the native form of an argument whose size the program chooses. The runtime
 * has no heap, and any call may come from a signal handler. */
#pragma once

#include "translate/runtime/kernel.h"

struct scratch {
    void *data; /* nullptr if there is no memory. */
    size_t mapped_size;
};

/* Anywhere in the address space; nullptr on failure. */
INLINE void *map_scratch(size_t size)
{
    long result = KERNEL(BY_WIDTH(__NR_mmap, __NR_mmap2), 0, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return is_error(result) ? nullptr : (void *)result;
}

INLINE void release_scratch(const struct scratch *scratch)
{
    if (scratch->mapped_size && scratch->data)
        KERNEL(__NR_munmap, scratch->data, scratch->mapped_size);
}

constexpr size_t SCRATCH_STACK_LIMIT = 4096;

/* clang has no -fstack-clash-protection for the 32-bit targets. This reads `size` bytes below the
 * caller's frame at intervals of less than a page, before the stack pointer moves. */
static __attribute__((noinline, unused)) void probe_stack(size_t size)
{
    constexpr size_t interval = 512;
    const volatile char *frame = __builtin_frame_address(0);
    for (size_t offset = 0; offset < size; offset += interval)
        (void)*(frame - offset);
    (void)*(frame - size);
}

#define ALLOCATE_ON_STACK(size)                                                                    \
    (!IS_64_BIT && (size) != 0 ? probe_stack(size) : (void)0, __builtin_alloca(size))

/* Declares a struct scratch that lasts until the end of the block. */
#define SCRATCH(name, size)                                                                        \
    __attribute__((cleanup(release_scratch))) const struct scratch name = {                        \
        (size) <= SCRATCH_STACK_LIMIT ? ALLOCATE_ON_STACK(size) : map_scratch(size),               \
        (size) <= SCRATCH_STACK_LIMIT ? 0 : (size)}
