#include "finalize/secret_detection.h"

#include <ctype.h>
#include <string.h>

#include "support/base/containers.h"
#include "support/base/strings.h"

/* A marker alone is no key: documentation and libraries contain markers too. */
struct key_pattern {
    const char *marker;
    size_t min_base64_length; /* Of the text that follows the marker. */
};

/* Line breaks are skipped, also where a string literal escapes them. */
static bool starts_with_base64(const uint8_t *position, const uint8_t *end, size_t length)
{
    while (position < end && (isspace(*position) || *position == '\\'))
        position += *position == '\\' && position + 1 < end ? 2 : 1;
    for (; length && position < end; position++, length--)
        if (!isalnum(*position) && *position != '+' && *position != '/')
            return false;
    return !length;
}

static bool contains_any(struct bytes content, const struct key_pattern patterns[], size_t count)
{
    const uint8_t *end = content.data + content.size;
    for (const struct key_pattern *pattern = patterns; pattern < patterns + count; pattern++) {
        size_t marker_length = strlen(pattern->marker);
        const uint8_t *position = content.data;
        while ((position =
                    memmem(position, (size_t)(end - position), pattern->marker, marker_length))) {
            position += marker_length;
            if (starts_with_base64(position, end, pattern->min_base64_length))
                return true;
        }
    }
    return false;
}

bool contains_signing_key(struct bytes content)
{
    /* The markers are the base64 of the algorithm identifiers that start each key. */
    static const struct key_pattern patterns[] = {
        {"RWQAAEIy", 200}, /* minisign, without a password */
        {"RWRTY0Iy", 200}, /* minisign, with scrypt */
        {"RWRCSwAA", 128}, /* signify and usign */
    };
    return contains_any(content, patterns, COUNT_OF(patterns));
}

bool contains_private_key(struct bytes content)
{
    static const struct key_pattern patterns[] = {
        {"PRIVATE KEY-----", 60},
        {"PRIVATE KEY-----\nProc-Type:", 1},
        {"PRIVATE KEY-----\r\nProc-Type:", 1},
        {"BEGIN PGP PRIVATE KEY BLOCK-----", 7}, /* Base64, or a header such as "Version". */
        {"Private-MAC:", 40},                    /* PuTTY */
        {"AGE-SECRET-KEY-1", 58},
    };
    return contains_any(content, patterns, COUNT_OF(patterns));
}

bool is_version_control_name(const char *name)
{
    return matches_any(name, ".git .hg .svn .bzr .jj .pijul _darcs .fslckout");
}

bool is_credential_name(const char *name)
{
    return matches_any(name,
                       ".ssh .gnupg .minisign .aws .kube .env .env.* .envrc .netrc .npmrc .pypirc "
                       ".pgpass .git-credentials")
        && !matches_any(name, "*.example *.sample *.template");
}
