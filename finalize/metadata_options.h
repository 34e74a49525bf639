/* The options of pexe-finalize that add a name, a version and data files. */
#pragma once

#include <argp.h>

#include "abi/package_metadata.h"

struct metadata_settings {
    struct package_metadata metadata;
    char **data_paths; /* The source path of each data file. */
    uint64_t data_size;
};

/* Its input is a zeroed struct metadata_settings, which is verified once all options are read. */
extern const struct argp metadata_options;

void free_metadata_settings(struct metadata_settings *given);
