/* Temporary files, which are removed when the process exits or a signal terminates it.
 * Not thread-safe. This module owns the returned paths. */
#pragma once

/* Creates an empty file in $TMPDIR. */
char *make_temporary_file(const char *suffix);
/* Creates an empty file in `directory`. Returns null and sets errno on failure. */
char *try_temporary_file_in(const char *directory, const char *suffix);
/* Returns an unused path in a private directory in $TMPDIR, and creates no file. ext4 flushes a
 * file that replaces another, even an empty one, and unlinking it then waits for the disk. */
const char *make_temporary_name(const char *suffix);
/* Registers a file or directory that the caller creates. Removal is in reverse order. */
void remove_on_exit(const char *path);
/* Call before exec. Async-signal-safe. */
void remove_temporary_files(void);
