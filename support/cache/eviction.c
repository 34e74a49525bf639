#include "support/cache/eviction.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/digest.h"
#include "support/cache/cache_directory.h"
#include "support/cache/cache_entry.h"
#include "support/os/tree.h"

uintmax_t get_cache_limit(void)
{
    constexpr uintmax_t DEFAULT_LIMIT_MIB = 1024;
    const char *setting = getenv("PEXE_CACHE_MIB");
    char *end = nullptr;
    uintmax_t mebibytes = setting && *setting ? strtoull(setting, &end, 10) : DEFAULT_LIMIT_MIB;
    if ((end && *end) || mebibytes > UINT32_MAX)
        fail("PEXE_CACHE_MIB must be a number of mebibytes, not '%s'", setting);
    return mebibytes << 20;
}

/* The directory's modification time is the time of last use. Updates are rate-limited. */
void record_entry_use(const char *entry_directory)
{
    constexpr time_t MIN_UPDATE_INTERVAL_SECONDS = 60;
    struct stat status;
    if (stat(entry_directory, &status) == 0
        && time(nullptr) - status.st_mtime > MIN_UPDATE_INTERVAL_SECONDS)
        utimensat(AT_FDCWD, entry_directory, nullptr, 0);
}

struct entry {
    char *key;
    struct timespec last_use;
};

static int compare_newest_first(const void *first, const void *second)
{
    const struct timespec *a = &((const struct entry *)first)->last_use;
    const struct timespec *b = &((const struct entry *)second)->last_use;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? 1 : -1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

static bool add_disk_usage(struct tree_entry entry, void *total_size)
{
    constexpr uintmax_t STAT_BLOCK_SIZE = 512;
    *(uintmax_t *)total_size += (uintmax_t)entry.status->st_blocks * STAT_BLOCK_SIZE;
    return true;
}

/* A killed translation leaves its staging directory, but releases the lock. */
static void remove_if_unlocked(const char *path)
{
    int lock = lock_directory(path, LOCK_EX | LOCK_NB);
    if (lock >= 0) {
        remove_tree(path);
        close(lock);
    }
}

/* A running program may still need its data files. Linux fails with ETXTBSY both an open for
 * writing of a running executable, and an execve of one that is open for writing. */
static void evict_entry(const char *key, const char *path)
{
    char *program = format_string("%s/" CACHED_PROGRAM, path);
    char *evicted_path = format_string("%s/.%s.evicted", get_cache_directory(), key);
    int file = open(program, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if ((file >= 0 || errno != ETXTBSY) && rename(path, evicted_path) == 0)
        remove_tree(evicted_path);
    if (file >= 0)
        close(file);
    free(evicted_path);
    free(program);
}

static bool starts_with_digest(const char *name)
{
    return strspn(name, "0123456789abcdef") == 2 * DIGEST_SIZE;
}

/* KEY is an entry, and .KEY* is one that is being created or removed. Other files are the user's.
 */
static struct entry *list_entries(void)
{
    DIR *directory = opendir(get_cache_directory());
    if (!directory)
        fail_with_errno("cannot read the cache %s", get_cache_directory());
    struct entry *entries = nullptr;
    for (const struct dirent *file; (file = readdir(directory));) {
        const char *name = file->d_name;
        char *path = format_string("%s/%s", get_cache_directory(), name);
        struct stat status;
        if (starts_with_digest(name) && lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            arrput(entries, ((struct entry){format_string("%s", name), status.st_mtim}));
        else if (name[0] == '.' && starts_with_digest(name + 1))
            remove_if_unlocked(path);
        free(path);
    }
    closedir(directory);
    return entries;
}

void trim_cache(const char *kept_key, uintmax_t limit)
{
    struct entry *entries = list_entries();
    if (entries)
        qsort(entries, arrlenu(entries), sizeof *entries, compare_newest_first);
    uintmax_t total_size = 0;
    for (size_t i = 0; i < arrlenu(entries); i++) {
        char *path = format_string("%s/%s", get_cache_directory(), entries[i].key);
        walk_tree(path, add_disk_usage, &total_size);
        if (total_size > limit && strcmp(entries[i].key, kept_key) != 0)
            evict_entry(entries[i].key, path);
        free(path);
        free(entries[i].key);
    }
    arrfree(entries);
}
