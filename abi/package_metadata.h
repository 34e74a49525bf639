/* The optional members of a pexe: its name, version and data files. */
#pragma once

#include "abi/validation_error.h"
#include "support/base/bytes.h"

struct data_file {
    char *path; /* Relative to the program's data directory. */
    struct bytes content;
};

/* Any field may be null. Owns the strings and the stb_ds array, but not the files' contents. */
struct package_metadata {
    char *name, *version;
    struct data_file *files;
};

/* Also sorts `files` in depth-first order. */
[[nodiscard]] bool verify_package_metadata(struct package_metadata *metadata,
                                           struct validation_error *error);
void free_package_metadata(struct package_metadata *metadata);
