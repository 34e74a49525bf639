/* Encoding and decoding of a module. */
#pragma once

#include "abi/coding/form.h"

struct encoded_module {
    uint8_t *bytes; /* An stb_ds array. */
    size_t stream_ends[STREAMS];
};

/* `module` must be verified. Fails if it exceeds a limit of the encoding. */
bool write_module(struct module *module, struct encoded_module *encoded,
                  struct validation_error *error);

/* The encoded function bodies of a group. */
struct group_input {
    struct span streams[GROUP_STREAMS];
    struct frontier frontier;
};

struct module_reader {
    struct module module;
    struct form_table forms;
    struct group_input *groups;
    size_t stream_sizes[STREAMS];
};

/* Reads and verifies everything except the function bodies. `bytes` must outlive `reader`. Call
 * free_module_reader afterwards, also on failure. */
bool read_module(struct module_reader *reader, struct span bytes, struct validation_error *error);
/* Reads and verifies the bodies of a group. Threads may read different groups concurrently. */
bool read_group(struct module_reader *reader, uint32_t group, struct validation_error *error);
void release_group(struct module_reader *reader, uint32_t group);
void free_module_reader(struct module_reader *reader);
