#include "finalize/metadata_options.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

#include "abi/limits.h"
#include "finalize/secret_detection.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/os/file.h"

enum long_option { OPTION_NAME = 512, OPTION_VERSION, OPTION_DATA };

static const struct argp_option options[] = {
    {"name", OPTION_NAME, "TEXT", 0, "Record the program's name", 0},
    {"app-version", OPTION_VERSION, "TEXT", 0, "Record the program's version", 0},
    {"data", OPTION_DATA, "PATH", 0,
     "Add this file, or all files under this directory, to the program's data directory", 0},
    {0},
};

[[noreturn]] static void fail_credentials(const char *path)
{
    fail("%s: this appears to contain credentials; move it out of the data directory, or give it "
         "its own --data option to publish it",
         path);
}

static void add_file(struct metadata_settings *settings, const FTSENT *file, const char *name)
{
    settings->data_size += (uint64_t)file->fts_statp->st_size;
    if (settings->data_size > MAX_ARCHIVE_SIZE)
        fail("%s: the data files exceed the limit of %d bytes", file->fts_path, MAX_ARCHIVE_SIZE);
    struct bytes content = read_file(file->fts_path, (size_t)file->fts_statp->st_size);
    if (contains_signing_key(content))
        fail("%s: the file contains a secret signing key, which must not be published",
             file->fts_path);
    if (file->fts_level != FTS_ROOTLEVEL && contains_private_key(content))
        fail_credentials(file->fts_path);
    content.data = reallocate(content.data, content.size);
    arrput(settings->data_paths, format_string("%s", file->fts_path));
    arrput(settings->metadata.files, ((struct data_file){format_string("%s", name), content}));
}

/* Symbolic links are rejected, since one in an upload could point at the store's own files. */
static void add_data(struct metadata_settings *settings, char *root)
{
    FTS *walk = fts_open((char *const[]){root, nullptr}, FTS_PHYSICAL | FTS_NOCHDIR, nullptr);
    if (!walk)
        fail_with_errno("cannot read '%s'", root);
    for (FTSENT *entry; errno = 0, (entry = fts_read(walk));) {
        const char *relative_path = entry->fts_path + strlen(root);
        errno = entry->fts_errno;
        if (errno)
            fail_with_errno("cannot read %s", entry->fts_path);
        if (entry->fts_info == FTS_DP)
            continue;
        bool is_implicit = entry->fts_level != FTS_ROOTLEVEL;
        if (is_implicit && is_version_control_name(entry->fts_name))
            fts_set(walk, entry, FTS_SKIP);
        else if (is_implicit && is_credential_name(entry->fts_name))
            fail_credentials(entry->fts_path);
        else if (entry->fts_info == FTS_F)
            add_file(settings, entry,
                     is_implicit ? relative_path + (*relative_path == '/') : basename(root));
        else if (entry->fts_info != FTS_D)
            fail("%s: data must be regular files and directories, not links or devices",
                 entry->fts_path);
    }
    if (errno)
        fail_with_errno("cannot read %s", root);
    fts_close(walk);
}

static void set_string(char **string, const char *value)
{
    free(*string);
    *string = format_string("%s", value);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct metadata_settings *settings = state->input;
    struct package_metadata *metadata = &settings->metadata;
    struct validation_error error = {0};
    switch (key) {
    case OPTION_NAME: set_string(&metadata->name, argument); break;
    case OPTION_VERSION: set_string(&metadata->version, argument); break;
    case OPTION_DATA: add_data(settings, argument); break;
    case ARGP_KEY_END:
        if (!verify_package_metadata(metadata, &error))
            fail("%s [%s]", error.message, error.rule);
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp metadata_options = {.options = options, .parser = parse_option};

void free_metadata_settings(struct metadata_settings *settings)
{
    for (size_t i = 0; i < arrlenu(settings->data_paths); i++) {
        free(settings->data_paths[i]);
        free(settings->metadata.files[i].content.data);
    }
    arrfree(settings->data_paths);
    free_package_metadata(&settings->metadata);
}
