/* The flags that make clang compile for the portable machine. */
#pragma once

#include "frontend/driver/job.h"
#include "support/base/linked_program.h"

/* clang's path, then the machine's flags, the user's, and the SDK's header directories. */
const char **begin_clang_command(const struct job *job);
