#include "support/os/tree.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

constexpr int MAX_OPEN_DIRECTORIES = 16;

/* nftw passes no context to its callback. */
static thread_local struct walk {
    size_t root_length;
    tree_visitor *visit;
    void *context;
} current_walk;

static int visit_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    if (kind == FTW_NS || kind == FTW_DNR) {
        errno = EACCES;
        return -1;
    }
    const char *relative_path = position->level ? path + current_walk.root_length + 1 : "";
    return !current_walk.visit((struct tree_entry){path, relative_path, status},
                               current_walk.context);
}

bool walk_tree(const char *root, tree_visitor *visit, void *context)
{
    struct walk outer_walk = current_walk;
    current_walk = (struct walk){strlen(root), visit, context};
    int result = nftw(root, visit_entry, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    current_walk = outer_walk;
    return result == 0;
}

static bool remove_entry(struct tree_entry entry, void *)
{
    return remove(entry.path) == 0;
}

/* Returns 1 if nftw must start again to enter the directory. */
static int grant_owner_access(const char *path, const struct stat *status, int kind, struct FTW *)
{
    bool is_restricted = (kind == FTW_D || kind == FTW_DNR) && ~status->st_mode & S_IRWXU;
    return is_restricted && chmod(path, S_IRWXU) == 0 && kind == FTW_DNR;
}

bool remove_tree(const char *root)
{
    while (nftw(root, grant_owner_access, MAX_OPEN_DIRECTORIES, FTW_PHYS) > 0)
        continue;
    return walk_tree(root, remove_entry, nullptr);
}
