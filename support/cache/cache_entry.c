/* Reading every file would slow each start, so the fingerprint covers their metadata. It includes
 * the status change time, which the kernel updates on every modification and no call can set. */
#include "support/cache/cache_entry.h"

#include <fcntl.h>
#include <unistd.h>

#include "support/base/containers.h"
#include "support/base/strings.h"
#include "support/os/file.h"
#include "support/os/tree.h"

#define FINGERPRINT_FILE "fingerprint"
#define NAMES_DIRECTORY "names"

struct fingerprint {
    size_t seed, sum;
};

/* A sum, since the order of directory entries is unspecified. */
static bool add_to_fingerprint(struct tree_entry entry, void *context)
{
    /* The executable and its data directory. */
    if (!has_prefix(entry.relative_path, CACHED_PROGRAM))
        return true;
    struct fingerprint *fingerprint = context;
    const struct stat *status = entry.status;
    char *description = format_string("%o %jx %jx.%lx %jx.%lx %s", status->st_mode,
                                      (uintmax_t)status->st_size, (uintmax_t)status->st_mtim.tv_sec,
                                      status->st_mtim.tv_nsec, (uintmax_t)status->st_ctim.tv_sec,
                                      status->st_ctim.tv_nsec, entry.relative_path);
    fingerprint->sum += stbds_hash_bytes(description, strlen(description), fingerprint->seed);
    free(description);
    return true;
}

/* Returns 0 on failure. */
static size_t compute_fingerprint(const char *directory, const char *key)
{
    struct fingerprint fingerprint = {.seed = stbds_hash_bytes((char *)key, strlen(key), 0)};
    return walk_tree(directory, add_to_fingerprint, &fingerprint) ? fingerprint.sum | 1 : 0;
}

static bool flush_path(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    return file >= 0 && fsync(file) == 0 && close(file) == 0;
}

static bool seal_file(struct tree_entry entry, void *)
{
    /* Backdated past the coarsest timestamp resolution, so that an immediate write is detected. */
    constexpr time_t BACKDATE_SECONDS = 2;
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT},
                                     {.tv_sec = entry.status->st_mtime - BACKDATE_SECONDS}};
    /* The executable stays writable, since eviction opens it for writing. */
    if (S_ISREG(entry.status->st_mode) && strcmp(entry.relative_path, CACHED_PROGRAM) != 0)
        chmod(entry.path, S_IRUSR);
    utimensat(AT_FDCWD, entry.path, times, 0);
    return flush_path(entry.path);
}

bool seal_cache_entry(const char *directory, const char *key)
{
    char *names_path = format_string("%s/" NAMES_DIRECTORY, directory);
    char *fingerprint_path = format_string("%s/" FINGERPRINT_FILE, directory);
    size_t fingerprint = mkdir(names_path, S_IRWXU) == 0 && walk_tree(directory, seal_file, nullptr)
        ? compute_fingerprint(directory, key)
        : 0;
    if (fingerprint)
        write_file(fingerprint_path, (struct bytes){(uint8_t *)&fingerprint, sizeof fingerprint});
    bool is_sealed = fingerprint && flush_path(fingerprint_path) && flush_path(directory);
    free(fingerprint_path);
    free(names_path);
    return is_sealed;
}

size_t verify_cache_entry(const char *directory, const char *key)
{
    char *path = format_string("%s/" FINGERPRINT_FILE, directory);
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    free(path);
    if (file < 0)
        return 0;
    size_t recorded;
    bool is_complete = read(file, &recorded, sizeof recorded) == sizeof recorded;
    close(file);
    return is_complete && recorded == compute_fingerprint(directory, key) ? recorded : 0;
}

/* The kernel names a process after the path given to execve, while /proc/self/exe, through which
 * the program finds its data files, has symbolic links resolved. */
char *get_named_program(const char *directory, const char *name)
{
    char *program = format_string("%s/" CACHED_PROGRAM, directory);
    char *link = format_string("%s/" NAMES_DIRECTORY "/%s", directory, name);
    bool is_linked = symlink("../" CACHED_PROGRAM, link) == 0 || is_same_file(link, program);
    free(is_linked ? program : link);
    return is_linked ? link : program;
}
