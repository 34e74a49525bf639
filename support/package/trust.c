#include "support/package/trust.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "abi/limits.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"

[[noreturn]] void fail_validation(const char *name, const struct validation_error *error)
{
    fail("%s: %s [%s]", name, error->message, error->rule);
}

struct container read_container(const char *path)
{
    struct container container;
    struct validation_error error = {0};
    if (!parse_container(read_file(path, MAX_FILE_SIZE), &container, &error))
        fail_validation(path, &error);
    return container;
}

static struct public_key read_public_key(const char *path)
{
    struct bytes content = read_file(path, MAX_KEY_FILE_SIZE);
    struct public_key key;
    if (!parse_key_file((const char *)content.data, &key, sizeof key)
        || memcmp(key.algorithm, (char[])KEY_ALGORITHM, sizeof key.algorithm) != 0)
        fail("%s: not a public key from pexe-sign or minisign", path);
    free(content.data);
    return key;
}

static struct public_key *read_public_keys(const char *path)
{
    struct public_key *keys = nullptr;
    DIR *directory = opendir(path);
    if (!directory) {
        arrput(keys, read_public_key(path));
        return keys;
    }
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (fnmatch("*.pub", entry->d_name, FNM_PERIOD) != 0)
            continue;
        char *key_path = format_string("%s/%s", path, entry->d_name);
        arrput(keys, read_public_key(key_path));
        free(key_path);
    }
    closedir(directory);
    return keys;
}

void require_signer(const struct container *container, const char *name, const char *keys_path)
{
    struct public_key *keys = read_public_keys(keys_path);
    struct validation_error error = {0};
    if (!check_signer(container, keys, &error))
        fail("%s: %s; the trusted keys are in %s [%s]", name, error.message, keys_path, error.rule);
    arrfree(keys);
}

struct container read_trusted_container(const char *path)
{
    struct container container = read_container(path);
    /* Fail closed: only ENOENT disables the check. */
    struct stat status;
    if (lstat(DEVICE_KEYS, &status) == 0 || errno != ENOENT)
        require_signer(&container, path, DEVICE_KEYS);
    const char *keys_path = getenv(KEYS_VARIABLE);
    if (keys_path && !*keys_path)
        fail(KEYS_VARIABLE " is empty; set it to a public key or a directory of keys, or unset it");
    if (keys_path)
        require_signer(&container, path, keys_path);
    return container;
}
