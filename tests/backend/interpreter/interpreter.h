/* The reference interpreter: docs/format.md as an executable specification, for one thread. It
 * shares no logic with a translator. Where it cannot prove a bit defined, it takes it to be
 * undefined, so a run that it accepts has one possible output for its memory layout. */
#pragma once

#include "abi/module.h"

enum run_outcome {
    RUN_EXITED,
    RUN_TRAPPED,     /* By the primitive `trap`. The status is 128 + SIGILL. */
    RUN_UNDEFINED,   /* The behaviour or the output is not defined. */
    RUN_UNSUPPORTED, /* It needs a system call that is not modeled, or exceeds a limit. */
};

struct run_options {
    uint64_t max_steps;
    /* Chooses what the format leaves unspecified: addresses, and the magnitude of memcmp. */
    uint32_t layout_seed;
    /* Removes from the module each flag whose promise is broken, instead of yielding poison. */
    bool clears_broken_flags;
};

struct run_result {
    enum run_outcome outcome;
    uint8_t exit_status;
    uint8_t *output; /* What was written to descriptor 1: an stb_ds array, to be freed. */
    char message[256];
};

/* The module must be verified, and have all its bodies. */
struct run_result interpret_module(struct module *module, struct run_options options);
/* Also RUN_UNDEFINED if the result differs between several memory layouts. */
struct run_result interpret_in_several_layouts(struct module *module, uint64_t max_steps);
