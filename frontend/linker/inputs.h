/* Turns a request's files and -l options into lld's arguments. Lists are stb_ds arrays. */
#pragma once

#include "frontend/linker/loader.h"
#include "frontend/linker/request.h"

struct inputs {
    /* Options, objects and archives, in order. A stub represents each shared library. The SDK's
     * libraries are among them only if the product includes those in the same run of lld. */
    const char **arguments;
    const char **sdk_arguments; /* The SDK's libraries. */
    struct library *libraries;
    const char **files; /* The objects and libraries, as they were found. */
};

struct inputs collect_inputs(const struct request *request);
/* Returns the arguments that link the units and the SDK's libraries. */
const char **list_runtime_arguments(const struct request *request, const struct inputs *inputs,
                                    const struct unit *units);
bool has_cxx_runtime(const struct inputs *inputs);
