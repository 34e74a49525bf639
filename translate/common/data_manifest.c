/* A header line, then the line "DIGEST SIZE PATH" for each file. A path contains no newline. */
#include "translate/common/data_manifest.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "abi/limits.h"
#include "support/base/containers.h"
#include "support/base/cursor.h"
#include "support/os/file.h"

static const char header[] = "# Data files written by pexe-translate";

char *get_manifest_path(const char *executable_path)
{
    const char *name = basename(executable_path);
    return format_string("%.*s.%s.pexe-sum", (int)(name - executable_path), executable_path, name);
}

struct manifest_entry *read_manifest(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return nullptr;
    struct bytes content = read_file(path, MAX_FILE_SIZE);
    struct manifest_entry *manifest = nullptr;
    char *remaining = (char *)content.data;
    if (strcmp(strsep(&remaining, "\n"), header) == 0)
        sh_new_arena(manifest);
    while (manifest && remaining) {
        struct manifest_entry entry = {};
        const char *digest = strsep(&remaining, " ");
        char *size = strsep(&remaining, " ");
        entry.key = strsep(&remaining, "\n");
        if (entry.key) {
            snprintf(entry.digest.text, sizeof entry.digest.text, "%s", digest);
            entry.size = strtoumax(size, nullptr, 10);
            shputs(manifest, entry);
        }
    }
    free(content.data);
    return manifest;
}

static void append_line(uint8_t **content, const char *line)
{
    write_bytes(content, (struct bytes){(uint8_t *)line, strlen(line)});
    arrput(*content, '\n');
}

void write_manifest(const char *path, const struct data_file *files)
{
    uint8_t *content = nullptr;
    append_line(&content, header);
    for (size_t i = 0; i < arrlenu(files); i++) {
        char *line = format_string("%s %zu %s", compute_digest(files[i].content).text,
                                   files[i].content.size, files[i].path);
        append_line(&content, line);
        free(line);
    }
    write_file(path, (struct bytes){content, arrlenu(content)});
    arrfree(content);
}
