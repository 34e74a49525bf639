#include "abi/package_metadata.h"

#include "abi/limits.h"
#include "abi/text.h"
#include "support/base/containers.h"

static bool verify_label(const char *label, const char *field_name, struct validation_error *error)
{
    return !label
        || (*label && strlen(label) <= MAX_NAME_SIZE && is_printable_utf8(label, strlen(label)))
        || reject(error, "archive.text",
                  "the %s must be 1 to %d bytes of UTF-8, with no control characters", field_name,
                  MAX_NAME_SIZE);
}

static bool fits_ustar_header(const char *path)
{
    const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
    return last - path <= MAX_DATA_DIRECTORY_SIZE && strlen(last) <= MAX_DATA_NAME_SIZE;
}

static bool verify_path(const char *path, struct validation_error *error)
{
    if (!is_printable_utf8(path, strlen(path)))
        return reject(error, "archive.text",
                      "the path '%.150s' must be UTF-8, with no control characters", path);
    unsigned depth = 1;
    for (const char *component = path;; component++, depth++) {
        size_t length = strcspn(component, "/");
        if (length <= 2 && strspn(component, ".") == length)
            return reject(error, "archive.path",
                          "the path '%.150s' has an empty, . or .. component", path);
        component += length;
        if (!*component)
            break;
    }
    return (depth <= MAX_DATA_DEPTH && fits_ustar_header(path))
        || reject(
               error, "archive.limit",
               "the path '%.100s' exceeds the limits of %d components, %d bytes for its directory "
               "and %d for its name",
               path, MAX_DATA_DEPTH, MAX_DATA_DIRECTORY_SIZE, MAX_DATA_NAME_SIZE);
}

static int get_sort_key(char character)
{
    return character == '/' ? 1 : (uint8_t)character;
}

/* A slash sorts before every other character, so the descendants of a path directly follow it. */
static int compare_paths(const void *first, const void *second)
{
    const char *a = ((const struct data_file *)first)->path;
    const char *b = ((const struct data_file *)second)->path;
    for (; *a && *a == *b; a++)
        b++;
    return get_sort_key(*a) - get_sort_key(*b);
}

static bool is_within(const char *path, const char *ancestor)
{
    for (; *ancestor && *ancestor == *path; ancestor++)
        path++;
    return !*ancestor && (!*path || *path == '/');
}

bool verify_package_metadata(struct package_metadata *metadata, struct validation_error *error)
{
    if (!verify_label(metadata->name, "name", error)
        || !verify_label(metadata->version, "version", error))
        return false;
    size_t count = arrlenu(metadata->files);
    if (count > MAX_DATA_FILES)
        return reject(error, "archive.limit", "there are more than %d data files", MAX_DATA_FILES);
    if (count)
        qsort(metadata->files, count, sizeof *metadata->files, compare_paths);
    for (size_t i = 0; i < count; i++) {
        const char *path = metadata->files[i].path;
        if (!verify_path(path, error))
            return false;
        if (i + 1 < count && is_within(metadata->files[i + 1].path, path))
            return reject(error, "archive.unique", "the path '%.150s' is used twice", path);
    }
    return true;
}

void free_package_metadata(struct package_metadata *metadata)
{
    for (size_t i = 0; i < arrlenu(metadata->files); i++)
        free(metadata->files[i].path);
    arrfree(metadata->files);
    free(metadata->name);
    free(metadata->version);
}
