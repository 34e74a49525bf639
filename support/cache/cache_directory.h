/* Selection of the cache directory. */
#pragma once

/* Returns the canonical path of a directory that exists, permits execution, and that no other user
 * can modify or replace. Exits with an error if there is none. */
const char *get_cache_directory(void);

/* Applies the flock `operation` to the directory at `path`, and returns the descriptor that owns
 * the lock, or -1 with errno set. ENOENT means that the directory was removed or replaced. */
int lock_directory(const char *path, int operation);
