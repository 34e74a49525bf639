/* The built-in compiler, as a back end. */
#pragma once

#include "translate/builtin/builtin.h"
#include "translate/common/backend.h"

/* A process has one instance at a time. */
const struct backend *create_builtin_backend(const struct translation *translation,
                                             struct builtin_options options);
void free_builtin_backend(const struct translation *translation);
