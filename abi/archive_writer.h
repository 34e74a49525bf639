/* Writing the payload of a pexe. A command that only reads links none of this. */
#pragma once

#include "abi/encoding.h"
#include "abi/package_metadata.h"

/* The levels are zstd's. */
enum compression_level { COMPRESSION_FASTEST = 1, COMPRESSION_SMALLEST = 19 };

/* Sets `file` to a complete unsigned pexe, which the caller frees. `metadata` must be verified. */
[[nodiscard]] bool pack_archive(const struct encoded_module *module,
                                const struct package_metadata *metadata,
                                enum compression_level level, struct bytes *file,
                                struct validation_error *error);
