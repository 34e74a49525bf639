/* A libFuzzer target for all that stands between a file's bytes and LLVM. An input is a module, a
 * tar archive or a whole file, so that neither the checksum nor the compression shields the rest.
 */
#include <tar.h>

#include "abi/archive.h"
#include "abi/archive_layout.h"
#include "abi/container.h"
#include "abi/verify.h"
#include "support/base/containers.h"
#include "tests/tools/forge.h"
#include "tests/tools/mutation.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

enum { TAR_CHECKSUM = 148, TAR_CHECKSUM_SIZE = 8, TAR_MAGIC = 257, PEXE_MAGIC = 8 };

static bool has_text_at(struct bytes input, size_t offset, const char *text)
{
    return input.size >= offset + strlen(text)
        && memcmp(input.data + offset, text, strlen(text)) == 0;
}

static void try_module(struct bytes module)
{
    struct module_reader reader;
    if (read_whole(&reader, module))
        check_round_trip(&reader.module);
    free_module_reader(&reader);
}

static void mend_tar_checksums(struct bytes tar)
{
    for (size_t at = 0; at + TAR_BLOCK_SIZE <= tar.size; at += TAR_BLOCK_SIZE) {
        if (!has_text_at(tar, at + TAR_MAGIC, TMAGIC))
            continue;
        char *field = memset(tar.data + at + TAR_CHECKSUM, ' ', TAR_CHECKSUM_SIZE);
        unsigned sum = 0;
        for (size_t i = 0; i < TAR_BLOCK_SIZE; i++)
            sum += tar.data[at + i];
        snprintf(field, TAR_CHECKSUM_SIZE, "%06o", sum);
    }
}

static void try_tar(struct bytes tar)
{
    struct members members = {.tar = {memcpy(allocate(tar.size, 1), tar.data, tar.size), tar.size}};
    mend_tar_checksums(members.tar);
    if (find_members(&members, &(struct validation_error){0})) {
        for (size_t i = 0; i < arrlenu(members.metadata.files); i++) {
            char *path = format_string("/%s/", members.metadata.files[i].path);
            if (strstr(path, "/../") || strstr(path, "//"))
                abort();
            free(path);
        }
        try_module(members.module);
    }
    free_members(&members);
}

static void try_file(struct bytes file)
{
    struct container container;
    if (!parse_container(file, &container, &(struct validation_error){0}))
        return;
    struct public_key *keys = nullptr;
    arrput(keys, ((struct public_key){.id = container.signature.first.id}));
    if (check_signer(&container, keys, &(struct validation_error){0}))
        abort();
    arrfree(keys);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(uint8_t *)data, size};
    if (has_text_at(input, TAR_MAGIC, TMAGIC))
        try_tar(input);
    else if (has_text_at(input, PEXE_MAGIC, "pexe"))
        try_file(input);
    else
        try_module(input);
    return 0;
}

/* Changing bytes alone seldom lengthens a function, since its streams' sizes must agree. */
static size_t mutate_as_module(struct bytes input, size_t capacity)
{
    struct module_reader reader;
    struct encoded_module encoded = {0};
    size_t size = 0;
    if (read_whole(&reader, input)) {
        if (below(8))
            mutate_function(&reader.module, below(arrlenu(reader.module.functions)));
        else
            mutate_declaration(&reader.module);
        if (verify_module(&reader.module, &(struct validation_error){0})
            && write_module(&reader.module, &encoded, &(struct validation_error){0})
            && arrlenu(encoded.bytes) <= capacity)
            memcpy(input.data, encoded.bytes, size = arrlenu(encoded.bytes));
    }
    arrfree(encoded.bytes);
    free_module_reader(&reader);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    srandom(seed);
    size_t changed = below(8) ? 0 : mutate_as_module((struct bytes){data, size}, capacity);
    return changed ? changed : LLVMFuzzerMutate(data, size, below(2) || !size ? capacity : size);
}
