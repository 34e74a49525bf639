#include "abi/archive_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "abi/archive_layout.h"
#include "abi/container.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"

enum { TAR_END_SIZE = 2 * TAR_BLOCK_SIZE };

static struct data_file make_string_member(const char *name, char *string)
{
    return (struct data_file){format_string("%s", name), {(uint8_t *)string, strlen(string)}};
}

static struct data_file *list_members(const struct encoded_module *module,
                                      const struct package_metadata *metadata)
{
    struct data_file *members = nullptr;
    arrput(members,
           ((struct data_file){format_string("%s", MODULE_MEMBER),
                               {module->bytes, arrlenu(module->bytes)}}));
    if (metadata->name)
        arrput(members, make_string_member(NAME_MEMBER, metadata->name));
    if (metadata->version)
        arrput(members, make_string_member(VERSION_MEMBER, metadata->version));
    for (size_t i = 0; i < arrlenu(metadata->files); i++) {
        char *path = format_string("%s%s", DATA_PREFIX, metadata->files[i].path);
        arrput(members, ((struct data_file){path, metadata->files[i].content}));
    }
    return members;
}

static bool write_member(struct archive *writer, struct data_file member)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, member.path);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)member.content.size);
    bool is_written = archive_write_header(writer, entry) == ARCHIVE_OK
        && archive_write_data(writer, member.content.data, member.content.size)
            == (la_ssize_t)member.content.size;
    archive_entry_free(entry);
    return is_written;
}

static struct bytes make_tar(const struct data_file *members, size_t size)
{
    struct bytes tar = {allocate(size, 1), 0};
    struct archive *writer = archive_write_new();
    bool is_written = !archive_write_set_format_ustar(writer)
        && !archive_write_set_bytes_per_block(writer, 0)
        && !archive_write_open_memory(writer, tar.data, size, &tar.size);
    for (size_t i = 0; is_written && i < arrlenu(members); i++)
        is_written = write_member(writer, members[i]);
    if (!is_written || archive_write_close(writer))
        bug("cannot create the archive: %s", archive_error_string(writer));
    archive_write_free(writer);
    return tar;
}

static void compress_until(ZSTD_CCtx *context, ZSTD_outBuffer *output, ZSTD_inBuffer *input,
                           size_t end, ZSTD_EndDirective directive)
{
    input->size = end;
    size_t status = ZSTD_compressStream2(context, output, input, directive);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        fail("out of memory");
    if (status)
        bug("cannot compress the archive: %s", ZSTD_getErrorName(status));
}

static struct bytes compress_archive(struct bytes tar, const struct encoded_module *module,
                                     enum compression_level level)
{
    /* Entropy tables are per zstd block, so each stream that is large enough ends a block. */
    enum { MIN_BLOCK_SIZE = 128 };
    size_t capacity = ZSTD_compressBound(tar.size) + (size_t)STREAMS * TAR_BLOCK_SIZE;
    ZSTD_inBuffer input = {.src = tar.data};
    ZSTD_outBuffer output = {.dst = allocate(capacity, 1), .size = capacity};

    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, (int)level);
    ZSTD_CCtx_setPledgedSrcSize(context, tar.size);
    for (enum stream stream = 0; stream + 1 < STREAMS; stream++) {
        size_t end = TAR_BLOCK_SIZE + module->stream_ends[stream];
        if (end - input.pos >= MIN_BLOCK_SIZE)
            compress_until(context, &output, &input, end, ZSTD_e_flush);
    }
    compress_until(context, &output, &input, tar.size, ZSTD_e_end);
    ZSTD_freeCCtx(context);
    return (struct bytes){output.dst, output.pos};
}

bool pack_archive(const struct encoded_module *module, const struct package_metadata *metadata,
                  enum compression_level level, struct bytes *file, struct validation_error *error)
{
    struct package_metadata archive = {.files = list_members(module, metadata)};
    uint64_t size = TAR_END_SIZE;
    for (size_t i = 0; i < arrlenu(archive.files); i++)
        size += get_member_size(archive.files[i].content.size);
    *file = (struct bytes){0};
    if (check_archive_size(size, error)) {
        struct bytes tar = make_tar(archive.files, size),
                     frame = compress_archive(tar, module, level);
        free(tar.data);
        *file = wrap_frame(frame);
        free(frame.data);
    }
    free_package_metadata(&archive);
    return file->data
        && (file->size <= MAX_FILE_SIZE - MAX_SIGNATURE_SIZE
            || reject(error, "file.size", "the file would exceed the limit of %d bytes",
                      MAX_FILE_SIZE));
}
