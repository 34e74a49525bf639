/* BLAKE2b-256, in hexadecimal. */
#pragma once

#include "support/base/bytes.h"

enum { DIGEST_SIZE = 32 };

struct digest {
    char text[2 * DIGEST_SIZE + 1];
};

struct digest compute_digest(struct bytes content);
