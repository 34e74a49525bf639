/* The initial content and the layout of a TLS block, which the finalizer defines. */
#pragma once

#include <stdint.h>

extern const struct tls_template {
    const void *image;
    uint32_t image_size, size, alignment;
} __pexe_tls;
