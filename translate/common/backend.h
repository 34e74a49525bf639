/* The interface that a back end implements. */
#pragma once

#include "abi/encoding.h"
#include "support/os/file.h"
#include "translate/common/machine_code.h"
#include "translate/target/machine.h"

/* The input of the back ends. */
struct translation {
    struct module_reader *reader;
    const struct machine *machine;
    /* Null unless both back ends take part. Then it has one element per function, which is the same
     * for all functions that use labels. */
    const bool *is_builtin_function;
    unsigned thread_count;
};

/* What one thread compiles at a time. Both pointers are stb_ds arrays of indices. */
struct unit {
    uint32_t *groups, *variables;
};

/* A back end fills one of the two fields. The receiver frees it. */
struct compiled_unit {
    struct bytes object;            /* A relocatable ELF file; see symbol_names.h. */
    struct machine_code *functions; /* An stb_ds array. */
};

struct backend {
    /* Returns an stb_ds array, in link order. It must not depend on the number of threads. */
    struct unit *(*plan_units)(const struct translation *translation);
    /* Reads, compiles and releases the unit's groups. Returns false if they are rejected. Threads
     * call it at once, each with its own `thread_index`, which is below the thread count. */
    bool (*compile_unit)(const struct translation *translation, const struct unit *unit,
                         unsigned thread_index, struct compiled_unit *output,
                         struct validation_error *error);
    /* If so, units are compiled in order and consumed at once, which bounds the memory. Otherwise
     * the largest goes first, and all are consumed after the last thread has ended. */
    bool is_streamed;
};
