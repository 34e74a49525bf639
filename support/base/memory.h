/* Allocation functions that exit with an error message when memory runs out. */
#pragma once

#include <stddef.h>

/* The block is zeroed. */
__attribute__((malloc, returns_nonnull)) void *allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *reallocate(void *block, size_t size);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *format_string(const char *format, ...);
[[noreturn]] void exit_out_of_memory(void);
