/* gdb needs a program's code and DWARF in the file that it is given, before anything runs. So a
 * program with debug information is translated at once, and that takes the launcher's place. */
#pragma once

#include "frontend/linker/request.h"
#include "support/os/file.h"

/* Replaces the linked file, which must have been written. It stays if a later stage refuses it. */
void make_debuggable(const struct request *request, struct bytes bitcode, bool optimise);
