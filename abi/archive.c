#include "abi/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <endian.h>
#include <tar.h>
#include <zstd.h>

#include "abi/archive_layout.h"
#include "support/base/containers.h"
#include "support/base/strings.h"

static bool decompress_archive(struct bytes frame, struct bytes *tar,
                               struct validation_error *error)
{
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    /* libzstd may also accept its legacy frame formats, which have other magic numbers. */
    const uint32_t magic = htole32(ZSTD_MAGICNUMBER);
    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN
        || memcmp(frame.data, &magic, sizeof magic) != 0
        || ZSTD_findFrameCompressedSize(frame.data, frame.size) != frame.size)
        return reject(error, "file.frame", "the archive is not one zstd frame with a stated size");
    if (!check_archive_size(size, error))
        return false;
    tar->data = allocate(size, 1);
    tar->size = ZSTD_decompress(tar->data, size, frame.data, frame.size);
    return !ZSTD_isError(tar->size)
        || reject(error, "file.frame", "cannot decompress: %s", ZSTD_getErrorName(tar->size));
}

static bool read_string(char **string, struct bytes content, struct validation_error *error)
{
    if (*string)
        return reject(error, "archive.unique", "duplicate name or version member");
    /* One excess byte is enough for verify_package_metadata to reject the string. */
    size_t size = content.size > MAX_NAME_SIZE ? MAX_NAME_SIZE + 1 : content.size;
    *string = memcpy(allocate(size + 1, 1), content.data, size);
    return strlen(*string) == size
        || reject(error, "archive.text", "the name or the version contains a null byte");
}

static bool record_member(struct members *members, const char *path, struct bytes content,
                          struct validation_error *error)
{
    struct package_metadata *metadata = &members->metadata;
    if (!members->module.data) {
        members->module = content;
        return strcmp(path, MODULE_MEMBER) == 0
            || reject(error, "archive.members", "the first member is not the module");
    }
    if (strcmp(path, NAME_MEMBER) == 0)
        return read_string(&metadata->name, content, error);
    if (strcmp(path, VERSION_MEMBER) == 0)
        return read_string(&metadata->version, content, error);
    if (!has_prefix(path, DATA_PREFIX))
        return reject(error, "archive.members", "unexpected member '%.150s'", path);
    arrput(metadata->files,
           ((struct data_file){format_string("%s", path + strlen(DATA_PREFIX)), content}));
    return arrlenu(metadata->files) <= MAX_DATA_FILES || verify_package_metadata(metadata, error);
}

/* Checked before libarchive sees the header, so that its readers of links, sparse files and
 * extended headers never run. */
static bool check_member_type(struct bytes remaining, struct validation_error *error)
{
    enum { TYPE_OFFSET = 156, MAGIC_OFFSET = 257 };
    if (remaining.size < TAR_BLOCK_SIZE
        || memcmp(remaining.data + MAGIC_OFFSET, TMAGIC "\0" TVERSION, TMAGLEN + TVERSLEN) != 0)
        return reject(error, "archive.tar", "the archive is not in the ustar format");
    return remaining.data[TYPE_OFFSET] == REGTYPE
        || reject(error, "archive.kind", "a member is not a regular file");
}

static bool read_member(struct archive *reader, struct bytes *remaining, struct members *members,
                        struct validation_error *error)
{
    struct archive_entry *entry;
    if (!check_member_type(*remaining, error))
        return false;
    bool is_first = !members->module.data;
    if ((is_first && archive_read_open_memory(reader, remaining->data, remaining->size))
        || archive_read_next_header(reader, &entry) || !archive_entry_pathname(entry))
        return reject(error, "archive.tar", "a member's header is corrupt");
    if (archive_entry_filetype(entry) != AE_IFREG)
        return reject(error, "archive.kind", "a member is not a regular file");
    uint64_t size = (uint64_t)archive_entry_size(entry);
    if (size > remaining->size || get_member_size(size) > remaining->size)
        return reject(error, "archive.tar", "a member is truncated");

    struct bytes content = {remaining->data + TAR_BLOCK_SIZE, size};
    *remaining = (struct bytes){remaining->data + get_member_size(size),
                                remaining->size - get_member_size(size)};
    return record_member(members, archive_entry_pathname(entry), content, error);
}

bool find_members(struct members *members, struct validation_error *error)
{
    struct archive *reader = archive_read_new();
    archive_read_support_format_tar(reader);
    struct bytes remaining = members->tar;
    bool is_valid;
    do {
        is_valid = read_member(reader, &remaining, members, error);
    } while (is_valid && remaining.size && remaining.data[0]);
    archive_read_free(reader);
    if (is_valid && remaining.size
        && memcmp(remaining.data, remaining.data + 1, remaining.size - 1) != 0)
        return reject(error, "archive.tar", "data follows the end of the archive");
    return is_valid && verify_package_metadata(&members->metadata, error);
}

bool unpack_archive(struct bytes frame, struct members *members, struct validation_error *error)
{
    *members = (struct members){0};
    return decompress_archive(frame, &members->tar, error) && find_members(members, error);
}

void free_members(struct members *members)
{
    free_package_metadata(&members->metadata);
    free(members->tar.data);
}
