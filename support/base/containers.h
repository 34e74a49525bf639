/* Dynamic arrays and hash maps, from stb_ds. A hash map lookup writes to the map's header, so
 * threads must not share a map without a lock. */
#pragma once

#include <stdlib.h>

#include "support/base/memory.h"

#define STBDS_REALLOC(context, block, size) reallocate(block, size)
#define STBDS_FREE(context, block) free(block)
#include <stb/stb_ds.h>

/* Keeps the capacity. arrsetlen(array, 0) would trigger -Wtype-limits. */
#define CLEAR_ARRAY(array) ((array) ? (void)(stbds_header(array)->length = 0) : (void)0)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
