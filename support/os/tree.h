/* Directory trees. Symbolic links are never followed. */
#pragma once

#include <sys/stat.h>

struct tree_entry {
    const char *path;
    const char *relative_path; /* From the root; empty for the root itself. */
    const struct stat *status;
};

/* Returns false to stop the walk. */
typedef bool tree_visitor(struct tree_entry entry, void *context);

/* Visits `root` and everything below it, each directory after its contents. `root` must not end
 * with a slash. Returns false if `visit` does, or with errno set if an entry is unreadable. */
bool walk_tree(const char *root, tree_visitor *visit, void *context);
/* Also removes read-only directories. Returns false and sets errno if `root` does not exist or is
 * not completely removed. */
bool remove_tree(const char *root);
