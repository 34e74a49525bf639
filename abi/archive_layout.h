/* The names and sizes that the archive reader and writer share. */
#pragma once

#include <stdint.h>

#include "abi/limits.h"
#include "abi/validation_error.h"

#define MODULE_MEMBER "module"
#define NAME_MEMBER "name"
#define VERSION_MEMBER "version"
#define DATA_PREFIX "data/"

enum { TAR_BLOCK_SIZE = 512 };

/* The size of a member's header, content and padding. */
static inline uint64_t get_member_size(uint64_t content_size)
{
    return TAR_BLOCK_SIZE + (content_size + TAR_BLOCK_SIZE - 1) / TAR_BLOCK_SIZE * TAR_BLOCK_SIZE;
}

static inline bool check_archive_size(unsigned long long size, struct validation_error *error)
{
    return size <= MAX_ARCHIVE_SIZE
        || reject(error, "file.size", "the archive expands to %llu bytes; the limit is %d", size,
                  MAX_ARCHIVE_SIZE);
}
