/* Loading a pexe for a command. A validation error exits with a message that names the file. */
#pragma once

#include "abi/archive.h"
#include "abi/encoding.h"
#include "support/package/trust.h"

struct loaded_pexe {
    const char *name;
    struct members members;
    struct module_reader reader;
};

/* Checks the signature against the trusted keys, then reads and verifies everything except the
 * function bodies, which read_group decodes. The compressed file is not kept in memory. */
void load_pexe(struct loaded_pexe *pexe, const char *path);
/* Like load_pexe without the signature check, for a command that generates no code. */
void load_any_pexe(struct loaded_pexe *pexe, const char *path);
/* Like load_any_pexe, for a caller that needs `container` and remains its owner. */
void unpack_pexe(struct loaded_pexe *pexe, const char *name, const struct container *container);
/* Reads, verifies and releases each group. */
[[nodiscard]] bool verify_all_groups(struct module_reader *reader, struct validation_error *error);
void unload_pexe(struct loaded_pexe *pexe);
