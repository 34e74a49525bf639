/* A pexe is a closed world, so a "shared" library is bitcode that each program links in. */
#pragma once

#include <llvm-c/Types.h>

#include "frontend/linker/request.h"
#include "support/os/file.h"

#define NATIVE_CODE_MESSAGE                                                                        \
    "this is native code, which a pexe cannot hold; build it from source with pexe-cc"

enum dynamic_symbol_kind : char {
    SYMBOL_DEFINED = 'D',
    SYMBOL_UNDEFINED = 'U',
    SYMBOL_WEAK_UNDEFINED = 'w',
};

struct dynamic_symbol {
    const char *key;     /* The name. */
    const char *version; /* Empty if it has none. */
    enum dynamic_symbol_kind kind;
};

/* One library's module. A library's file contains its own unit and then those that it needs. */
struct unit {
    const char *name; /* The soname. */
    struct bytes bitcode;
    struct dynamic_symbol *symbols; /* Exports and imports, as a stb_ds string map; never null. */
    bool needs_cxx_runtime;
};

/* Units come in stb_ds arrays. Reading returns null for a file that is not such a library. */
struct unit *read_shared_library(const char *path);
void write_shared_library(const struct request *request, LLVMModuleRef module,
                          const struct unit *units);
/* Returns an ELF shared object with only the first unit's exports and the units' unresolved
 * imports. lld resolves symbols against it as it does against a native library. */
struct bytes make_library_stub(const struct unit *units);
