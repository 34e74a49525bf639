/* One zstd frame, with its size and a checksum. The caller frees the results. */
#pragma once

#include "support/base/bytes.h"

enum compression_mode {
    COMPRESS_FOR_SIZE,
    COMPRESS_FOR_SPEED, /* It also takes much less memory. */
};

struct bytes compress_bytes(struct bytes content, enum compression_mode mode);
/* Returns false if `frame` is corrupt. */
bool decompress_bytes(struct bytes frame, struct bytes *content);
