/* The sections in which an executable records its origin. docs/debugging.md has their layout. */
#pragma once

#include "support/base/bytes.h"
#include "translate/common/machine_code.h"

#define MODULE_ID_SECTION ".pexe.module"
#define ADDRESS_MAP_SECTION ".pexe.map"

/* Instructions count from 1 here, and 0 is for code that belongs to none. */
struct instruction_location {
    uint32_t function, instruction;
};

struct function_code {
    uint32_t function, address, size;
};

/* Each is compressed alone, since their values are distributed so differently. */
enum map_stream { MAP_FUNCTIONS, MAP_ADDRESSES, MAP_INSTRUCTIONS, MAP_STREAM_COUNT };

/* It starts zeroed. */
struct address_map_writer {
    uint8_t *streams[MAP_STREAM_COUNT];
    struct function_code previous;
};

/* Functions come in rising order of address. The offsets of `rows` are within the function. */
void add_mapped_function(struct address_map_writer *writer, struct function_code code,
                         const struct code_location *rows, size_t row_count);
/* Frees the writer, and returns the section's content as an stb_ds array. */
uint8_t *finish_address_map(struct address_map_writer *writer);

enum map_result { MAP_HAS_ADDRESS, MAP_MISSES_ADDRESS, MAP_IS_CORRUPT };

enum map_result find_location(struct bytes map, uint64_t address,
                              struct instruction_location *location);
