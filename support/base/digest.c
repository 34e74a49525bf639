#include "support/base/digest.h"

#include <sodium.h>

struct digest compute_digest(struct bytes content)
{
    uint8_t hash[DIGEST_SIZE];
    crypto_generichash(hash, sizeof hash, content.data, content.size, nullptr, 0);
    struct digest digest;
    sodium_bin2hex(digest.text, sizeof digest.text, hash, sizeof hash);
    return digest;
}
