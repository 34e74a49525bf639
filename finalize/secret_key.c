#include "finalize/secret_key.h"

#include <endian.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "abi/limits.h"
#include "support/base/diagnostic.h"
#include "support/base/memory.h"
#include "support/os/file.h"

struct __attribute__((packed)) stored_key {
    char algorithm[2], derivation[2], checksum_algorithm[2];
    uint8_t salt[crypto_pwhash_scryptsalsa208sha256_SALTBYTES];
    uint64_t operation_limit, memory_limit; /* Little-endian. */
    struct secret_key secret;
};

static const struct stored_key key_template = {.algorithm = KEY_ALGORITHM,
                                               .checksum_algorithm = {'B', '2'}};
static const char scrypt_identifier[2] = {'S', 'c'};

static struct secret_key add_checksum(struct secret_key secret)
{
    crypto_generichash_state state;
    crypto_generichash_init(&state, nullptr, 0, sizeof secret.checksum);
    crypto_generichash_update(&state, (const uint8_t *)key_template.algorithm,
                              sizeof key_template.algorithm);
    crypto_generichash_update(&state, secret.id.bytes, sizeof secret.id.bytes);
    crypto_generichash_update(&state, secret.key, sizeof secret.key);
    crypto_generichash_final(&state, secret.checksum, sizeof secret.checksum);
    return secret;
}

static void decrypt_key(struct stored_key *stored, const char *path)
{
    char line[1024];
    char *password = isatty(STDIN_FILENO) ? getpass("Password: ") : fgets(line, sizeof line, stdin);
    if (!password)
        fail("%s: the key has a password; give it on standard input", path);
    uint8_t key_stream[sizeof stored->secret], *secret = (uint8_t *)&stored->secret;
    size_t length = strcspn(password, "\r\n");
    if (crypto_pwhash_scryptsalsa208sha256(key_stream, sizeof key_stream, password, length,
                                           stored->salt, le64toh(stored->operation_limit),
                                           (size_t)le64toh(stored->memory_limit)))
        fail_with_errno("%s: cannot derive a key from the password", path);
    sodium_memzero(password, length);
    for (size_t i = 0; i < sizeof key_stream; i++)
        secret[i] ^= key_stream[i];
    struct secret_key expected = add_checksum(stored->secret);
    if (sodium_memcmp(expected.checksum, stored->secret.checksum, sizeof expected.checksum) != 0)
        fail("%s: wrong password", path);
}

/* minisign omits the checksum of an unencrypted key, so compare its public half with its seed. */
static bool is_consistent_key(const struct secret_key *secret)
{
    uint8_t public_half[crypto_sign_PUBLICKEYBYTES], derived_key[crypto_sign_SECRETKEYBYTES];
    crypto_sign_seed_keypair(public_half, derived_key, secret->key);
    return sodium_memcmp(derived_key, secret->key, sizeof derived_key) == 0;
}

struct secret_key read_secret_key(const char *path)
{
    struct bytes content = read_file(path, MAX_KEY_FILE_SIZE);
    struct stored_key stored;
    if (!parse_key_file((const char *)content.data, &stored, sizeof stored)
        || memcmp(stored.algorithm, key_template.algorithm, sizeof key_template.algorithm) != 0)
        fail("%s: not a secret key from pexe-sign or minisign", path);
    sodium_memzero(content.data, content.size);
    free(content.data);
    if (memcmp(stored.derivation, scrypt_identifier, sizeof scrypt_identifier) == 0)
        decrypt_key(&stored, path);
    struct secret_key secret = stored.secret;
    if (!is_consistent_key(&secret))
        fail("%s: the key is corrupt", path);
    return secret;
}

/* Sets errno if it fails. */
static bool create_key_file(const char *path, mode_t mode, const char *comment, const void *key,
                            size_t size)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return false;
    char *content = format_key_file(comment, key, size);
    bool is_written = dprintf(file, "%s", content) >= 0 && fsync(file) == 0 && close(file) == 0;
    free(content);
    if (!is_written)
        unlink(path);
    return is_written;
}

void generate_keys(const char *secret_path, const char *public_path)
{
    struct public_key public = {.algorithm = KEY_ALGORITHM};
    randombytes_buf(&public.id, sizeof public.id);
    struct secret_key secret = {.id = public.id};
    crypto_sign_keypair(public.key, secret.key);
    struct stored_key stored = key_template;
    stored.secret = add_checksum(secret);

    if (!create_key_file(secret_path, 0600, "minisign secret key", &stored, sizeof stored))
        fail_with_errno("cannot create %s", secret_path);
    char *comment = format_string("minisign public key %s", format_key_id(public.id).text);
    if (!create_key_file(public_path, 0644, comment, &public, sizeof public)) {
        unlink(secret_path);
        fail_with_errno("cannot create %s", public_path);
    }
    free(comment);
}
