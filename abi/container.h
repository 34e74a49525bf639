/* The container of a pexe: a header, one zstd frame and an optional signature. Nothing here
 * decompresses, so the checksum and the signature are checked before any content is used. */
#pragma once

#include "abi/minisign.h"
#include "abi/validation_error.h"

enum { FORMAT_VERSION = 1, CHECKSUM_SIZE = crypto_generichash_BYTES };

/* `frame` and `unsigned_file` point into `file`. */
struct container {
    struct bytes file, frame;
    struct bytes unsigned_file;
    uint8_t checksum[CHECKSUM_SIZE];
    bool is_signed;
    struct file_signature signature;
};

/* Checks the header, the checksum and the syntax of the signature, but not its validity. */
[[nodiscard]] bool parse_container(struct bytes file, struct container *container,
                                   struct validation_error *error);
/* Checks that one of `keys`, an stb_ds array, signed the file. */
[[nodiscard]] bool check_signer(const struct container *container, const struct public_key *keys,
                                struct validation_error *error);

/* The caller frees the results. */
struct bytes wrap_frame(struct bytes frame);
struct bytes append_signature(struct bytes unsigned_file, const struct file_signature *signature);
