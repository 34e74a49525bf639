/* The manifest lists the data files that a translation wrote, so that the next one can tell them
 * from the user's. It is outside the data directory, where the program does not see it. */
#pragma once

#include "abi/package_metadata.h"
#include "support/base/digest.h"

/* An element of an stb_ds string map. */
struct manifest_entry {
    char *key; /* The path relative to the data directory. */
    uintmax_t size;
    struct digest digest;
};

/* Returns a new string, DIRECTORY/.NAME.pexe-sum for the executable DIRECTORY/NAME. */
[[nodiscard]] char *get_manifest_path(const char *executable_path);
/* Returns null if `path` does not exist or is not a manifest. The caller frees the map. */
[[nodiscard]] struct manifest_entry *read_manifest(const char *path);
/* `files` is an stb_ds array. */
void write_manifest(const char *path, const struct data_file *files);
