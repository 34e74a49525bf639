/* What the linker writes into its copy of the launcher. */
#pragma once

#include <limits.h>

#include "support/base/digest.h"
#include "support/base/linked_program.h"

#define LAUNCH_SECTION ".pexe.launch"

struct launch {
    struct digest module;
    bool optimise;
    char commands[PATH_MAX]; /* The folder that pexe-ld was in. */
};
