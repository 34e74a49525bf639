/* A store's secret key, in the format of minisign. */
#pragma once

#include "abi/minisign.h"

struct secret_key {
    struct key_id id;
    uint8_t key[crypto_sign_SECRETKEYBYTES];
    uint8_t checksum[crypto_generichash_BYTES];
};

/* If the key has a password, prompts for it on a terminal, and otherwise reads a line of stdin. */
struct secret_key read_secret_key(const char *path);
/* Neither file may exist. The secret key has no password, and mode 0600. */
void generate_keys(const char *secret_path, const char *public_path);
