#include "support/os/file.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/base/diagnostic.h"
#include "support/base/memory.h"
#include "support/base/strings.h"
#include "support/os/temporary.h"

struct bytes read_file(const char *path, size_t limit)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        fail_with_errno("cannot read %s", path);

    /* st_size is only an estimate: it is 0 for a pipe. */
    bool is_too_large = (uintmax_t)status.st_size > limit;
    size_t capacity = is_too_large ? 0 : (size_t)status.st_size + BUFSIZ;
    struct bytes content = {reallocate(nullptr, capacity), 0};
    while (!is_too_large) {
        if (content.size + 1 == capacity)
            content.data = reallocate(content.data, capacity *= 2);
        ssize_t count = read(file, content.data + content.size, capacity - content.size - 1);
        if (count < 0)
            fail_with_errno("cannot read %s", path);
        if (count == 0)
            break;
        content.size += (size_t)count;
        is_too_large = content.size > limit;
    }
    if (is_too_large)
        fail("%s: the file is larger than the limit of %zu bytes", path, limit);
    close(file);
    content.data[content.size] = 0;
    return content;
}

static void write_file_as(const char *path, const char *reported_path, struct bytes content)
{
    FILE *file = fopen(path, "wbe");
    if (!file || (content.size && fwrite(content.data, content.size, 1, file) != 1)
        || fclose(file) != 0)
        fail_with_errno("cannot write %s", reported_path);
}

void write_file(const char *path, struct bytes content)
{
    write_file_as(path, path, content);
}

char *get_parent_directory(const char *path)
{
    char *copy = format_string("%s", path), *parent = format_string("%s", dirname(copy));
    free(copy);
    return parent;
}

/* Whether `path` is in /proc or is a symbolic link to a path there, as /dev/stdout is. */
static bool resolves_through_proc(const char *path, unsigned max_links)
{
    char *parent = get_parent_directory(path), target[PATH_MAX];
    bool is_in_proc = has_prefix(realpath(parent, target) ? target : parent, "/proc/");
    ssize_t length = is_in_proc || !max_links ? -1 : readlink(path, target, sizeof target - 1);
    if (length > 0) {
        target[length] = 0;
        char *next_path =
            *target == '/' ? format_string("%s", target) : format_string("%s/%s", parent, target);
        is_in_proc = resolves_through_proc(next_path, max_links - 1);
        free(next_path);
    }
    free(parent);
    return is_in_proc;
}

bool is_special_output(const char *path)
{
    constexpr unsigned MAX_LINKS = 40;
    struct stat status;
    return (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        || resolves_through_proc(path, MAX_LINKS);
}

struct output begin_output(const char *path)
{
    if (is_special_output(path))
        return (struct output){path, make_temporary_file("")};
    char *directory = get_parent_directory(path);
    char *temporary_path = try_temporary_file_in(directory, "");
    if (!temporary_path)
        fail_with_errno("cannot write %s", path);
    free(directory);
    return (struct output){path, temporary_path};
}

void commit_output(struct output *output, enum output_kind kind)
{
    if (is_special_output(output->path)) {
        struct bytes content = read_file(output->temporary_path, SIZE_MAX);
        write_file(output->path, content);
        free(content.data);
        return;
    }
    mode_t mask = umask(0);
    umask(mask);
    if (chmod(output->temporary_path, (kind == OUTPUT_EXECUTABLE ? 0777 : 0666) & ~mask) != 0
        || rename(output->temporary_path, output->path) != 0)
        fail_with_errno("cannot write %s", output->path);
}

void write_output(const char *path, struct bytes content, enum output_kind kind)
{
    struct output output = begin_output(path);
    write_file_as(output.temporary_path, path, content);
    commit_output(&output, kind);
}

bool is_same_file(const char *path, const char *other_path)
{
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other_path, &second) == 0 && S_ISREG(first.st_mode)
        && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void require_distinct_files(const char *input, const char *output)
{
    if (is_same_file(input, output))
        fail("%s: the output would replace the input", output);
}

char *get_installed_path(const char *relative_path)
{
    char *command = realpath("/proc/self/exe", nullptr);
    if (!command)
        fail_with_errno("cannot find this installation through /proc/self/exe");
    char *path = format_string("%s/%s", dirname(dirname(command)), relative_path);
    free(command);
    return path;
}
