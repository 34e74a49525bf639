/* pexe-sign: generates keys, and signs and verifies pexe files. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "abi/text.h"
#include "finalize/secret_detection.h"
#include "finalize/secret_key.h"
#include "support/base/diagnostic.h"
#include "support/base/memory.h"
#include "support/base/options.h"
#include "support/package/load.h"

enum action { SIGN, GENERATE = 256, VERIFY, DETACH };

struct settings {
    enum action action;
    const char *input, *output, *secret_key, *public_key, *comment;
};

static const struct argp_option options[] = {
    {"secret-key", 's', "FILE", 0, "The key to sign with, or to generate", 0},
    {"public-key", 'p', "PATH", 0, "The key to generate, or the key or directory to verify with",
     0},
    {"output", 'o', "FILE", 0, "Write the signed pexe here (default: over the input)", 0},
    {"comment", 't', "TEXT", 0, "Sign this text too (default: the program's name and version)", 0},
    {"detach", DETACH, nullptr, 0,
     "Split a signed pexe into the output and OUTPUT.minisig, which minisign verifies; with -s, "
     "sign it first",
     0},
    {"generate", GENERATE, nullptr, 0, "Generate a key pair", 0},
    {"verify", VERIFY, nullptr, 0, "Check the signature, and print its comment", 0},
    {0},
};

/* Returns null if the combination of options is valid. */
static const char *get_usage_error(const struct settings *settings)
{
    bool has_signing_options = settings->output || settings->comment;
    switch (settings->action) {
    case GENERATE:
        return settings->secret_key && settings->public_key && !settings->input
                && !has_signing_options
            ? nullptr
            : "--generate takes -s and -p, and nothing else";
    case VERIFY:
        return settings->public_key && settings->input && !settings->secret_key
                && !has_signing_options
            ? nullptr
            : "--verify takes -p and a pexe, and nothing else";
    case DETACH:
        return settings->input && !settings->public_key
                && (settings->secret_key || (settings->output && !settings->comment))
            ? nullptr
            : "--detach takes a pexe and -s, or a signed pexe and -o";
    default:
        return settings->input && settings->secret_key && !settings->public_key
            ? nullptr
            : "to sign, give a pexe and a secret key with -s";
    }
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct settings *settings = state->input;
    switch (key) {
    case 's': settings->secret_key = argument; break;
    case 'p': settings->public_key = argument; break;
    case 'o': settings->output = argument; break;
    case 't':
        if (strlen(argument) > MAX_COMMENT_SIZE || !is_printable_utf8(argument, strlen(argument)))
            fail("the comment must be up to %d bytes of UTF-8, with no control characters",
                 MAX_COMMENT_SIZE);
        settings->comment = argument;
        break;
    case GENERATE:
    case VERIFY:
    case DETACH:
        if (settings->action != SIGN)
            argp_error(state, "give only one of --generate, --verify and --detach");
        settings->action = (enum action)key;
        break;
    case ARGP_KEY_ARG: set_input_operand(&settings->input, argument); break;
    case ARGP_KEY_END:
        if (get_usage_error(settings))
            argp_error(state, "%s", get_usage_error(settings));
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* Verifies the entire pexe first, so that a store never signs an invalid file. */
static struct file_signature sign_pexe(struct loaded_pexe *pexe, struct bytes unsigned_file,
                                       const struct settings *settings)
{
    struct validation_error error = {0};
    if (!verify_all_groups(&pexe->reader, &error))
        fail_validation(pexe->name, &error);
    const struct package_metadata *metadata = &pexe->members.metadata;
    char *default_comment =
        format_string("%s%s%s", metadata->name ? metadata->name : "pexe",
                      metadata->version ? " " : "", metadata->version ? metadata->version : "");
    struct secret_key secret = read_secret_key(settings->secret_key);
    struct file_signature signature =
        make_signature(unsigned_file, settings->comment ? settings->comment : default_comment,
                       secret.id, secret.key);
    sodium_memzero(&secret, sizeof secret);
    free(default_comment);
    return signature;
}

/* A mistyped -o must not destroy a key, which cannot be recreated. */
static void require_no_key_at(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_KEY_FILE_SIZE
        || access(path, R_OK) != 0)
        return;
    struct bytes content = read_file(path, MAX_KEY_FILE_SIZE);
    if (contains_signing_key(content))
        fail("%s: the output would replace a secret key", path);
    free(content.data);
}

/* The input may be the only copy, so its replacement is flushed before the rename. It keeps its
 * permissions, and a symbolic link keeps pointing at it. */
static void replace_input(const char *input, struct bytes content)
{
    struct stat status;
    char *path = realpath(input, nullptr);
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        fail("%s: only a regular file can be signed in place; give an output with -o", input);
    struct output output = begin_output(path);
    write_file(output.temporary_path, content);
    int file = open(output.temporary_path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fchmod(file, status.st_mode & ACCESSPERMS) != 0 || fsync(file) != 0
        || close(file) != 0 || rename(output.temporary_path, path) != 0)
        fail_with_errno("cannot write %s", input);
    free(path);
}

static void write_pexe(const struct settings *settings, struct bytes content)
{
    if (!settings->output || is_same_file(settings->input, settings->output)) {
        replace_input(settings->output ? settings->output : settings->input, content);
    } else {
        require_no_key_at(settings->output);
        write_output(settings->output, content, OUTPUT_EXECUTABLE);
    }
}

static void write_detached(const struct settings *settings, struct bytes unsigned_file,
                           const struct file_signature *signature)
{
    char *path = format_string("%s.minisig", settings->output ? settings->output : settings->input);
    require_distinct_files(settings->input, path);
    require_no_key_at(path);
    if (is_special_output(path))
        fail("%s: the signature must be a regular file", path);
    char *content = format_signature(signature);
    struct output output = begin_output(path);
    write_file(output.temporary_path, (struct bytes){(uint8_t *)content, strlen(content)});
    write_pexe(settings, unsigned_file);
    commit_output(&output, OUTPUT_DATA);
    free(content);
    free(path);
}

static void write_signed(const struct settings *settings)
{
    struct loaded_pexe pexe;
    struct container container = read_container(settings->input);
    unpack_pexe(&pexe, settings->input, &container);
    if (!settings->secret_key && !container.is_signed)
        fail("%s: it is not signed; give a secret key with -s", pexe.name);
    struct file_signature signature = settings->secret_key
        ? sign_pexe(&pexe, container.unsigned_file, settings)
        : container.signature;

    if (settings->action == DETACH) {
        write_detached(settings, container.unsigned_file, &signature);
    } else {
        struct bytes file = append_signature(container.unsigned_file, &signature);
        write_pexe(settings, file);
        free(file.data);
    }
    unload_pexe(&pexe);
    free(container.file.data);
}

static void verify_signature(const struct settings *settings)
{
    struct container container = read_container(settings->input);
    require_signer(&container, settings->input, settings->public_key);
    printf("signed with key %s: ", format_key_id(container.signature.first.id).text);
    print_escaped(stdout, container.signature.comment);
    putchar('\n');
    free(container.file.data);
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "-s SECRET APP.pexe [-o SIGNED.pexe]\n"
                    "--detach [-s SECRET] APP.pexe -o BARE.pexe\n"
                    "--verify -p PUBLIC APP.pexe\n"
                    "--generate -s SECRET -p PUBLIC",
        .doc = "Sign a pexe with Ed25519. Keys and signatures are those of minisign.",
    };
    struct settings settings = {0};
    parse_options(&parser, argc, argv, &settings);
    if (sodium_init() < 0)
        fail("cannot initialize libsodium");
    switch (settings.action) {
    case GENERATE: generate_keys(settings.secret_key, settings.public_key); break;
    case VERIFY: verify_signature(&settings); break;
    default: write_signed(&settings);
    }
    return 0;
}
