/* Reading the payload of a pexe: a tar archive in one zstd frame. */
#pragma once

#include "abi/package_metadata.h"

/* `module` and the contents of the data files point into `tar`. */
struct members {
    struct bytes tar, module;
    struct package_metadata metadata;
};

/* Call free_members afterwards, also on failure. */
[[nodiscard]] bool unpack_archive(struct bytes frame, struct members *members,
                                  struct validation_error *error);
/* Parses `members->tar`: the part of unpack_archive that follows decompression. */
[[nodiscard]] bool find_members(struct members *members, struct validation_error *error);
void free_members(struct members *members);
