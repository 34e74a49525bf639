/* The files of one cache entry, and detection of changes to them. */
#pragma once

#include <stddef.h>

#define CACHED_PROGRAM "program"

/* Makes the data files in `directory` read-only, records the fingerprint of all files, and flushes
 * everything to disk. Returns false and sets errno on failure. */
[[nodiscard]] bool seal_cache_entry(const char *directory, const char *key);
/* Returns the recorded fingerprint, or 0 if the entry is missing or has changed since it was
 * sealed. */
[[nodiscard]] size_t verify_cache_entry(const char *directory, const char *key);
/* Returns a new string: a path to the program whose last component, if possible, is `name`. */
[[nodiscard]] char *get_named_program(const char *directory, const char *name);
