/* Links generated code, the module's variables and the runtime into a static executable.
 *
 * Machine code goes to the file as it arrives. Objects and the runtime's live sections follow it,
 * and then the data. A relocation whose symbol has no address yet is applied to the file last. */
#pragma once

#include "abi/module.h"
#include "support/base/digest.h"
#include "translate/common/machine_code.h"
#include "translate/target/machine.h"

struct linker;

/* Writes to the temporary file of `output`. The arguments must outlive the linker. */
struct linker *create_linker(const struct module *module, const struct machine *machine,
                             const struct output *output);
/* Each function must be defined once, by either of these two. */
void add_machine_code(struct linker *linker, const struct machine_code *code);
/* Takes ownership of a relocatable ELF file, which may also define variables. */
void add_object(struct linker *linker, struct bytes object);
/* Completes the file, and frees the linker. */
void finish_link(struct linker *linker, struct digest module_id);
