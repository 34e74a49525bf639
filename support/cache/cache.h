/* The per-user cache of translated programs. An entry is a directory, which is created atomically
 * and replaced if any file in it has changed since. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Writes an executable at `path`, and its data files beside it, or exits with a failure status. It
 * runs in a child process, so it may exec, and in an empty working directory for temporary files.
 */
typedef void cache_producer(const char *path, void *context);

struct cache_request {
    const char *key;          /* A file name that starts with the text of a struct digest. */
    const char *process_name; /* For /proc/PID/comm. */
    char *const *arguments;
    cache_producer *produce;
    void *context; /* For `produce`. */
};

/* Executes the entry's program, which inherits the process state unchanged. Of concurrent callers,
 * only one produces a missing entry. On failure, prints a message and returns an exit status. */
int exec_from_cache(struct cache_request request);

/* Returns a string, for use in keys, that changes with `cpu_features` or when one of `paths` is
 * replaced. */
char *describe_machine_and_tools(uint64_t cpu_features, const char *const paths[], size_t count);
