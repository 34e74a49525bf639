/* Ed25519 public keys and signatures, in the text formats of minisign. */
#pragma once

#include <sodium.h>

#include "support/base/bytes.h"

enum { KEY_ID_SIZE = 8, MAX_COMMENT_SIZE = 1024, PREHASH_SIZE = crypto_generichash_BYTES_MAX };

#define KEY_ALGORITHM {'E', 'd'}
#define PREHASHED_ALGORITHM {'E', 'D'}

struct key_id {
    uint8_t bytes[KEY_ID_SIZE];
};

struct public_key {
    char algorithm[2];
    struct key_id id;
    uint8_t key[crypto_sign_PUBLICKEYBYTES];
};

struct file_signature {
    struct {
        char algorithm[2];
        struct key_id id;
        uint8_t content_signature[crypto_sign_BYTES];
    } first;
    char comment[MAX_COMMENT_SIZE + 1];
    uint8_t comment_signature[crypto_sign_BYTES];
};

/* In hexadecimal, as minisign prints it. */
struct key_id_string {
    char text[2 * KEY_ID_SIZE + 1];
};

struct key_id_string format_key_id(struct key_id id);

/* A key file is a comment line, then a base64 line that encodes exactly `size` bytes. Keys are
 * often published without the comment line, so it is optional. */
bool parse_key_file(const char *text, void *key, size_t size);
char *format_key_file(const char *comment, const void *key, size_t size);

/* Accepts only what format_signature writes, so that no byte of a signed file can change. */
bool parse_signature(struct bytes text, struct file_signature *signature);
char *format_signature(const struct file_signature *signature);

/* `comment` must not exceed MAX_COMMENT_SIZE bytes. */
struct file_signature make_signature(struct bytes content, const char *comment, struct key_id id,
                                     const uint8_t secret[crypto_sign_SECRETKEYBYTES]);
[[nodiscard]] bool is_signature_valid(const struct file_signature *signature, struct bytes content,
                                      const struct public_key *key);
