#include "support/base/compression.h"

#include <stdlib.h>
#include <zstd.h>

#include "support/base/diagnostic.h"
#include "support/base/memory.h"

struct bytes compress_bytes(struct bytes content, enum compression_mode mode)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        exit_out_of_memory();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, true);
    if (mode == COMPRESS_FOR_SPEED) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, 14);
    }
    size_t capacity = ZSTD_compressBound(content.size);
    struct bytes frame = {.data = allocate(capacity, 1)};
    frame.size = ZSTD_compress2(context, frame.data, capacity, content.data, content.size);
    if (ZSTD_isError(frame.size))
        fail("cannot compress: %s", ZSTD_getErrorName(frame.size));
    ZSTD_freeCCtx(context);
    return frame;
}

bool decompress_bytes(struct bytes frame, struct bytes *content)
{
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    if (size > INT32_MAX)
        return false;
    *content = (struct bytes){allocate((size_t)size, 1), (size_t)size};
    if (ZSTD_decompress(content->data, content->size, frame.data, frame.size) == size)
        return true;
    free(content->data);
    return false;
}
