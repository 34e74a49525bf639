/* A byte buffer. Whoever declares one says who owns it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct bytes {
    uint8_t *data;
    size_t size;
};
