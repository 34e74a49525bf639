/* Reading and writing entire files. On failure these exit with a message that names the file. */
#pragma once

#include "support/base/bytes.h"

/* The data is followed by a null byte. Fails if the file is larger than `limit` bytes. */
[[nodiscard]] struct bytes read_file(const char *path, size_t limit);
void write_file(const char *path, struct bytes content);

/* An output is written to `temporary_path` and renamed to `path` once complete, so a failure or a
 * signal leaves no partial file and preserves the previous one. As with a native linker, a symbolic
 * link at `path` is replaced and its target is not modified. */
struct output {
    const char *path;
    char *temporary_path;
};

enum output_kind { OUTPUT_DATA, OUTPUT_EXECUTABLE };

[[nodiscard]] struct output begin_output(const char *path);
void commit_output(struct output *output, enum output_kind kind);
void write_output(const char *path, struct bytes content, enum output_kind kind);
/* Whether `path` is a device, a pipe or an alias of a file descriptor, such as /dev/stdout.
 * commit_output writes to such a path instead of replacing it. */
bool is_special_output(const char *path);

/* Whether both paths refer to the same regular file. */
bool is_same_file(const char *path, const char *other_path);
/* Fails if writing `output` would destroy `input`. */
void require_distinct_files(const char *input, const char *output);

/* dirname(3), in a new string. */
[[nodiscard]] char *get_parent_directory(const char *path);
/* The absolute path of a file of this installation, such as "bin/pexe-cc" or "lib/pexe". */
[[nodiscard]] char *get_installed_path(const char *relative_path);
