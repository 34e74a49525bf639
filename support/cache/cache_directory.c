#include "support/cache/cache_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "support/base/diagnostic.h"
#include "support/base/memory.h"
#include "support/os/file.h"

/* Each static function returns null on success, and otherwise a new string that names the cause. */

/* Whoever can rename a directory on the canonical `path` chooses which program runs. The owner of
 * "/" is trusted like root, which it is unless a user namespace maps it to another uid. */
static char *check_ancestors(const char *path)
{
    struct stat root_status, status;
    if (stat("/", &root_status) != 0)
        fail_with_errno("cannot access /");
    char *directory = format_string("%s", path), *problem = nullptr;
    while (!problem && directory[0] && directory[1]) {
        if (lstat(directory, &status) != 0 || !S_ISDIR(status.st_mode))
            problem = format_string("%s is not a directory", directory);
        else if (status.st_uid && status.st_uid != geteuid() && status.st_uid != root_status.st_uid)
            problem = format_string("%s is owned by uid %u", directory, status.st_uid);
        else if (status.st_mode & (S_IWGRP | S_IWOTH) && !(status.st_mode & S_ISVTX))
            problem = format_string("%s is writable by other users (mode %04o)", directory,
                                    status.st_mode & 07777);
        *strrchr(directory, '/') = 0;
    }
    free(directory);
    return problem;
}

/* Ignores the umask, which is meant for the program and may deny access even to the owner. */
static char *create_private_directory(const char *path)
{
    mode_t mask = umask(0);
    bool exists = mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
    umask(mask);
    return exists ? nullptr : format_string("cannot create %s: %s", path, strerror(errno));
}

/* Creates `path` and its missing ancestors, but nothing in a directory that is not trusted. Sets
 * `*canonical_path` to a new string or null. */
static char *create_trusted_path(const char *path, char **canonical_path)
{
    char *problem = nullptr;
    *canonical_path = realpath(path, nullptr);
    if (!*canonical_path && errno == ENOENT) {
        char *parent = get_parent_directory(path), *canonical_parent;
        problem = create_trusted_path(parent, &canonical_parent);
        free(canonical_parent);
        free(parent);
        if (problem || (problem = create_private_directory(path)))
            return problem;
        *canonical_path = realpath(path, nullptr);
    }
    return *canonical_path ? check_ancestors(*canonical_path)
                           : format_string("cannot access %s: %s", path, strerror(errno));
}

static char *prepare_cache_directory(const char *path)
{
    struct stat status;
    struct statvfs file_system;
    char *problem = create_private_directory(path);
    if (problem)
        return problem;
    if (lstat(path, &status) != 0 || statvfs(path, &file_system) != 0 || !S_ISDIR(status.st_mode))
        return format_string("%s is not a directory", path);
    if (status.st_uid != geteuid() || status.st_mode & (S_IRWXG | S_IRWXO))
        return format_string("%s must be owned by uid %u with mode 0700 (found uid %u, mode %04o)",
                             path, geteuid(), status.st_uid, status.st_mode & 07777);
    if (file_system.f_flag & ST_NOEXEC)
        return format_string("%s is on a file system mounted noexec", path);
    return nullptr;
}

/* Sets `*directory` only on success. */
static char *try_cache_directory(const char *parent, const char *name, char **directory)
{
    char *canonical_parent, *problem = create_trusted_path(parent, &canonical_parent);
    if (!problem) {
        char *path = format_string("%s/%s", canonical_parent, name);
        problem = prepare_cache_directory(path);
        if (problem)
            free(path);
        else
            *directory = path;
    }
    free(canonical_parent);
    return problem;
}

static char *try_user_cache_directory(char **directory)
{
    const char *cache_home = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache_home && cache_home[0] == '/')
        return try_cache_directory(cache_home, "pexe", directory);
    /* A service may have no home directory, and under sudo HOME may be another user's. */
    struct stat status;
    if (!home || home[0] != '/' || stat(home, &status) != 0 || status.st_uid != geteuid())
        return format_string("HOME is not a directory owned by uid %u", geteuid());
    char *parent = format_string("%s/.cache", home);
    char *problem = try_cache_directory(parent, "pexe", directory);
    free(parent);
    return problem;
}

const char *get_cache_directory(void)
{
    static char *directory;
    char *problem = directory ? nullptr : try_user_cache_directory(&directory);
    if (problem) {
        char *name = format_string("pexe-cache-%u", geteuid());
        char *fallback_problem = try_cache_directory(P_tmpdir, name, &directory);
        if (fallback_problem)
            fail("no usable cache directory: %s, and %s; set XDG_CACHE_HOME", problem,
                 fallback_problem);
        free(name);
        free(problem);
    }
    return directory;
}

int lock_directory(const char *path, int operation)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY);
    if (descriptor < 0)
        return -1;
    struct stat locked_status, current_status;
    if (flock(descriptor, operation) == 0 && fstat(descriptor, &locked_status) == 0
        && stat(path, &current_status) == 0) {
        if (locked_status.st_ino == current_status.st_ino)
            return descriptor;
        errno = ENOENT;
    }
    close(descriptor);
    return -1;
}
