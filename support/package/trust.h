/* Checksum and signature verification. A failure exits with a message that names the file. Uses
 * neither zstd nor libarchive, since loading them would slow every start of pexe-run. */
#pragma once

#include "abi/container.h"
#include "support/os/file.h"

#define DEVICE_KEYS "/etc/pexe/trusted-keys"
#define KEYS_VARIABLE "PEXE_TRUSTED_KEYS"

[[noreturn]] void fail_validation(const char *name, const struct validation_error *error);

/* The caller frees `file.data`. */
struct container read_container(const char *path);
/* `keys_path` is a public key, or a directory of keys named *.pub. */
void require_signer(const struct container *container, const char *name, const char *keys_path);
/* Also requires a signature by a key in DEVICE_KEYS and in $KEYS_VARIABLE, for each that exists. */
struct container read_trusted_container(const char *path);
