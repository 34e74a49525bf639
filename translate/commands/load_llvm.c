#include "translate/commands/load_llvm.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "support/base/diagnostic.h"

const struct llvm_module *try_load_llvm(void)
{
    char *path = get_installed_path(LLVM_MODULE_PATH);
    void *library = dlopen(path, RTLD_LAZY);
    free(path);
    return library ? dlsym(library, LLVM_MODULE_SYMBOL) : nullptr;
}

const struct llvm_module *load_llvm(const char *option)
{
    const struct llvm_module *module = try_load_llvm();
    if (!module)
        fail("%s needs the LLVM back end, which cannot be loaded: %s", option, dlerror());
    return module;
}
