/* The LLVM back end is a shared object, so that a command loads libLLVM only if it needs it. This
 * is its interface, which has no LLVM in it. It takes abi/, support/ and translate/common/ from the
 * command that loads it. */
#pragma once

#include "support/base/digest.h"
#include "translate/common/address_map.h"
#include "translate/common/backend.h"

#define LLVM_MODULE_PATH "lib/pexe/llvm-backend.so"
#define LLVM_MODULE_SYMBOL "llvm_module"

struct llvm_module {
    /* Reads a debug file for the other functions. Call it once at most. */
    void (*open_debug_file)(const char *path);
    /* Fails unless the debug file was made along with the module, which `owner` contains or was
     * translated from. `module_id` may be the start of a digest. */
    void (*require_same_build)(const char *module_id, const char *owner);

    /* Initializes LLVM, so call it once. If a debug file is open, the back end adds its names and
     * debug information, and with `preserves_variables` it does not optimize. */
    const struct backend *(*create_backend)(const struct translation *translation,
                                            bool preserves_variables);
    /* Links the one object of a debug translation. The result is to be freed. */
    struct bytes (*link_debug_executable)(struct bytes object, const struct module *module,
                                          const struct machine *machine, struct digest module_id);

    uint32_t (*count_described_functions)(void);
    /* Prints the function, file and line on standard output, with the functions that inline it. */
    void (*print_source_location)(struct instruction_location location);
};

extern const struct llvm_module llvm_module;
