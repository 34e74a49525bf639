#include "abi/container.h"

#include <endian.h>
#include <zstd.h>

#include "support/base/containers.h"

/* The header and the signature are skippable zstd frames, so that other tools skip them.
 * Their fields are little-endian. */
struct frame_header {
    uint32_t magic, size;
};

struct header {
    struct frame_header start;
    char magic[4];
    uint32_t version;
    uint8_t checksum[CHECKSUM_SIZE];
    uint32_t frame_size;
};

enum { HEADER_MAGIC = ZSTD_MAGIC_SKIPPABLE_START, SIGNATURE_MAGIC };

static struct frame_header make_frame_header(uint32_t magic, size_t content_size)
{
    return (struct frame_header){htole32(magic), htole32((uint32_t)content_size)};
}

static struct header make_header(struct bytes frame)
{
    struct header header = {
        .start = make_frame_header(HEADER_MAGIC, sizeof header - sizeof header.start),
        .magic = {'p', 'e', 'x', 'e'},
        .version = htole32(FORMAT_VERSION),
        .frame_size = htole32((uint32_t)frame.size),
    };
    crypto_generichash(header.checksum, sizeof header.checksum, frame.data, frame.size, nullptr, 0);
    return header;
}

struct bytes wrap_frame(struct bytes frame)
{
    struct header header = make_header(frame);
    struct bytes file = {.size = sizeof header + frame.size};
    file.data = allocate(file.size, 1);
    memcpy(mempcpy(file.data, &header, sizeof header), frame.data, frame.size);
    return file;
}

struct bytes append_signature(struct bytes unsigned_file, const struct file_signature *signature)
{
    char *signature_file = format_signature(signature);
    size_t length = strlen(signature_file);
    struct frame_header start = make_frame_header(SIGNATURE_MAGIC, length);
    struct bytes file = {.size = unsigned_file.size + sizeof start + length};
    file.data = allocate(file.size, 1);
    uint8_t *end = mempcpy(file.data, unsigned_file.data, unsigned_file.size);
    mempcpy(mempcpy(end, &start, sizeof start), signature_file, length);
    free(signature_file);
    return file;
}

static bool read_header(struct bytes file, struct header *header, struct validation_error *error)
{
    const struct header expected = make_header((struct bytes){0});
    memcpy(header, file.data, file.size < sizeof *header ? file.size : sizeof *header);
    if (header->start.magic != expected.start.magic
        || memcmp(header->magic, expected.magic, sizeof header->magic) != 0)
        return reject(error, "file.magic",
                      "not a pexe; pexe-finalize makes one from a linked file");
    if (le32toh(header->version) > FORMAT_VERSION)
        return reject(error, "file.version", "it has format %u, and needs a newer translator",
                      le32toh(header->version));
    return (file.size >= sizeof *header && header->version == expected.version
            && header->start.size == expected.start.size)
        || reject(error, "file.header", "the header is corrupt");
}

static bool read_signature(struct bytes trailer, struct file_signature *signature)
{
    struct frame_header expected;
    if (trailer.size < sizeof expected)
        return false;
    struct bytes signature_file = {trailer.data + sizeof expected, trailer.size - sizeof expected};
    expected = make_frame_header(SIGNATURE_MAGIC, signature_file.size);
    return memcmp(trailer.data, &expected, sizeof expected) == 0
        && parse_signature(signature_file, signature);
}

bool parse_container(struct bytes file, struct container *container, struct validation_error *error)
{
    *container = (struct container){.file = file};
    struct header header = {0};
    if (!read_header(file, &header, error))
        return false;
    container->frame = (struct bytes){file.data + sizeof header, le32toh(header.frame_size)};
    if (container->frame.size > file.size - sizeof header
        || memcmp(header.checksum, make_header(container->frame).checksum, CHECKSUM_SIZE) != 0)
        return reject(error, "file.checksum", "the file is corrupt or truncated");
    memcpy(container->checksum, header.checksum, CHECKSUM_SIZE);

    size_t end = sizeof header + container->frame.size;
    container->unsigned_file = (struct bytes){file.data, end};
    container->is_signed = end < file.size;
    return !container->is_signed
        || read_signature((struct bytes){file.data + end, file.size - end}, &container->signature)
        || reject(error, "signature.form",
                  "the data after the archive is not a complete signature");
}

bool check_signer(const struct container *container, const struct public_key *keys,
                  struct validation_error *error)
{
    if (!container->is_signed)
        return reject(error, "signature.missing", "it is not signed");
    const struct file_signature *signature = &container->signature;
    struct key_id_string name = format_key_id(signature->first.id);
    bool is_known = false;
    for (size_t i = 0; i < arrlenu(keys); i++) {
        if (memcmp(keys[i].id.bytes, signature->first.id.bytes, KEY_ID_SIZE) != 0)
            continue;
        if (is_signature_valid(signature, container->unsigned_file, &keys[i]))
            return true;
        is_known = true;
    }
    if (is_known)
        return reject(error, "signature.valid",
                      "the content does not match the signature by key %s", name.text);
    return reject(error, "signature.key", "it is signed with key %s, which is not trusted",
                  name.text);
}
