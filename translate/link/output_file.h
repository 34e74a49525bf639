/* Random access to the output file through one buffer. Ranges never written are holes. */
#pragma once

#include "support/os/file.h"

enum { MAX_ACCESS_SIZE = 32 * 1024 };

struct output_file {
    const char *name; /* For messages. */
    int descriptor;
    size_t size;
    uint8_t *buffer;
    size_t buffer_offset;
    bool is_dirty;
};

struct output_file open_output_file(const struct output *output);
void close_output_file(struct output_file *file);
/* The results are valid until the next call. `size` is at most MAX_ACCESS_SIZE. */
const uint8_t *read_output_range(struct output_file *file, size_t offset, size_t size);
uint8_t *modify_output_range(struct output_file *file, size_t offset, size_t size);
void write_output_range(struct output_file *file, size_t offset, struct bytes content);
