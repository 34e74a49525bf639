/* Symbol resolution, by lld. The arguments are a stb_ds array of its options and files. */
#pragma once

#include <llvm-c/Types.h>

#include "frontend/linker/request.h"
#include "support/os/file.h"

/* lld would extract every function that a code generator might call, libm included, though the
 * finalizer has its own. As the last input, this defines the ones that nothing has asked for. */
#define LIBCALLS_OBJECT "lib/pexe/libcalls.o"

struct resolved {
    struct bytes bitcode;
    LLVMModuleRef module;
};

/* Parses into a new context. Errors name `name`. */
LLVMModuleRef parse_module(struct bytes bitcode, const char *name);
/* Returns the path of a temporary file, which lld's messages will show as `name`. */
const char *write_temporary_input(const char *name, struct bytes content);

/* Merges what the product needs into one module, in which symbols may still be undefined. */
struct resolved resolve(const struct request *request, const char *const *arguments);
/* Prints which files refer to each of the symbols. */
void trace_references(const struct request *request, const char *const *arguments,
                      const char *const *symbols);
