#include "abi/minisign.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "abi/limits.h"
#include "abi/text.h"
#include "support/base/memory.h"
#include "support/base/strings.h"

#define UNTRUSTED "untrusted comment: "
#define TRUSTED "trusted comment: "

struct key_id_string format_key_id(struct key_id id)
{
    uint64_t value;
    memcpy(&value, id.bytes, sizeof value);
    struct key_id_string name;
    snprintf(name.text, sizeof name.text, "%016" PRIX64, le64toh(value));
    return name;
}

static char *encode_base64(const void *bytes, size_t size)
{
    size_t capacity = sodium_base64_encoded_len(size, sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(allocate(capacity, 1), capacity, bytes, size,
                             sodium_base64_VARIANT_ORIGINAL);
}

static bool decode_base64(const char *text, size_t length, void *bytes, size_t size)
{
    size_t decoded;
    return sodium_base642bin(bytes, size, text, length, " \r\n", &decoded, nullptr,
                             sodium_base64_VARIANT_ORIGINAL)
        == 0
        && decoded == size;
}

static size_t get_line_length(const char *line)
{
    return strcspn(line, "\n");
}

static const char *skip_line(const char *line)
{
    line += get_line_length(line);
    return *line ? line + 1 : line;
}

bool parse_key_file(const char *text, void *key, size_t size)
{
    const char *rest = text + strcspn(text, "\r\n");
    return decode_base64(rest, strlen(rest), key, size)
        || decode_base64(text, strlen(text), key, size);
}

char *format_key_file(const char *comment, const void *key, size_t size)
{
    char *encoded = encode_base64(key, size),
         *text = format_string(UNTRUSTED "%s\n%s\n", comment, encoded);
    free(encoded);
    return text;
}

char *format_signature(const struct file_signature *signature)
{
    char *start = format_key_file("pexe", &signature->first, sizeof signature->first);
    char *end = encode_base64(signature->comment_signature, sizeof signature->comment_signature);
    char *text = format_string("%s" TRUSTED "%s\n%s\n", start, signature->comment, end);
    free(start);
    free(end);
    return text;
}

static bool parse_lines(const char *text, struct file_signature *signature)
{
    const char *first = skip_line(text), *comment = skip_line(first), *last = skip_line(comment);
    if (!has_prefix(comment, TRUSTED))
        return false;
    comment += strlen(TRUSTED);
    snprintf(signature->comment, sizeof signature->comment, "%.*s", (int)get_line_length(comment),
             comment);
    return decode_base64(first, get_line_length(first), &signature->first, sizeof signature->first)
        && decode_base64(last, get_line_length(last), signature->comment_signature,
                         sizeof signature->comment_signature)
        && memcmp(signature->first.algorithm, (char[])PREHASHED_ALGORITHM, 2) == 0
        && is_printable_utf8(signature->comment, strlen(signature->comment));
}

bool parse_signature(struct bytes text, struct file_signature *signature)
{
    if (text.size > MAX_SIGNATURE_SIZE)
        return false;
    char *copy = memcpy(allocate(text.size + 1, 1), text.data, text.size);
    char *canonical = parse_lines(copy, signature) ? format_signature(signature) : nullptr;
    bool is_canonical = canonical && strlen(canonical) == text.size && strcmp(canonical, copy) == 0;
    free(canonical);
    free(copy);
    return is_canonical;
}

/* The two messages that are signed. The second binds the comment to the first signature. */
struct messages {
    uint8_t content[PREHASH_SIZE], comment[crypto_sign_BYTES + MAX_COMMENT_SIZE];
};

static void hash_content(struct messages *messages, struct bytes content)
{
    crypto_generichash(messages->content, PREHASH_SIZE, content.data, content.size, nullptr, 0);
}

static size_t bind_comment(struct messages *messages, const struct file_signature *signature)
{
    size_t length = strlen(signature->comment);
    memcpy(mempcpy(messages->comment, signature->first.content_signature, crypto_sign_BYTES),
           signature->comment, length);
    return crypto_sign_BYTES + length;
}

struct file_signature make_signature(struct bytes content, const char *comment, struct key_id id,
                                     const uint8_t secret[crypto_sign_SECRETKEYBYTES])
{
    struct file_signature signature = {.first = {.algorithm = PREHASHED_ALGORITHM, .id = id}};
    snprintf(signature.comment, sizeof signature.comment, "%s", comment);
    struct messages messages;
    hash_content(&messages, content);
    crypto_sign_detached(signature.first.content_signature, nullptr, messages.content, PREHASH_SIZE,
                         secret);
    size_t size = bind_comment(&messages, &signature);
    crypto_sign_detached(signature.comment_signature, nullptr, messages.comment, size, secret);
    return signature;
}

bool is_signature_valid(const struct file_signature *signature, struct bytes content,
                        const struct public_key *key)
{
    struct messages messages;
    hash_content(&messages, content);
    size_t size = bind_comment(&messages, signature);
    return crypto_sign_verify_detached(signature->first.content_signature, messages.content,
                                       PREHASH_SIZE, key->key)
        == 0
        && crypto_sign_verify_detached(signature->comment_signature, messages.comment, size,
                                       key->key)
        == 0;
}
