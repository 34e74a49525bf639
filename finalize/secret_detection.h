/* Recognizes files that --data must not publish by accident. */
#pragma once

#include "support/base/bytes.h"

/* Whether `content` contains a secret key of pexe-sign, minisign, signify or usign. */
bool contains_signing_key(struct bytes content);
/* Whether `content` contains a PEM, OpenSSH, OpenPGP, PuTTY or age private key. */
bool contains_private_key(struct bytes content);

/* Whether a file or directory with this last component has a repository's history and remotes. */
bool is_version_control_name(const char *name);
/* Whether one with this last component conventionally stores passwords, tokens or keys. */
bool is_credential_name(const char *name);
