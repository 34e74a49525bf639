#pragma once

#include "translate/target/machine.h"

/* Returns the path of the machine's runtime, to be freed. Fails if it is not installed. */
char *find_runtime_archive(const struct machine *machine);
