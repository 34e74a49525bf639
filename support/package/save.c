#include "support/package/save.h"

#include <stdlib.h>

#include "abi/archive_writer.h"
#include "support/package/trust.h"

void save_pexe(const struct encoded_module *module, const struct package_metadata *metadata,
               const char *path)
{
    struct bytes file;
    struct validation_error error = {0};
    if (!pack_archive(module, metadata, COMPRESSION_SMALLEST, &file, &error))
        fail_validation(path, &error);
    write_output(path, file, OUTPUT_EXECUTABLE);
    free(file.data);
}
