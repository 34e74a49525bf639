/* The linked file: a copy of the launcher with the module in it. */
#pragma once

#include "frontend/launch.h"
#include "frontend/linker/request.h"
#include "support/os/file.h"

/* The launcher optimises the program before it first runs it, or is quick about it. */
void write_linked_file(const struct request *request, struct bytes bitcode, bool optimise);

/* The launcher's e_machine. */
uint16_t host_machine(void);
