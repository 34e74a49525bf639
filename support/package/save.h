/* Writing a pexe. Separate from load.h, so that a reader does not link the compressor. */
#pragma once

#include "abi/encoding.h"
#include "abi/package_metadata.h"

/* Exits with an error if the file would exceed a size limit or cannot be written. */
void save_pexe(const struct encoded_module *module, const struct package_metadata *metadata,
               const char *path);
