#include "frontend/linker/link_map.h"

#include <llvm-c/Target.h>
#include <string.h>

#include "frontend/ir.h"
#include "frontend/linker/symbols.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"

void write_link_map(const char *path, const char *const *files, LLVMModuleRef module)
{
    char *map = nullptr;
    size_t size = 0;
    FILE *stream = strcmp(path, "-") == 0 ? stdout : open_memstream(&map, &size);
    if (!stream)
        fail_with_errno("cannot write %s", path);
    for (size_t i = 0; i < arrlenu(files); i++)
        fprintf(stream, "LOAD %s\n", files[i]);
    LLVMValueRef *globals = list_globals(module);
    for (size_t i = 0; i < arrlenu(globals); i++) {
        LLVMValueRef symbol = globals[i];
        if (!is_definition(symbol) || LLVMGetLinkage(symbol) == LLVMAppendingLinkage)
            continue;
        if (LLVMIsAFunction(get_alias_target(symbol)))
            fprintf(stream, "function %s\n", symbol_name(symbol));
        else
            fprintf(
                stream, "variable %s %llu\n", symbol_name(symbol),
                LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMGlobalGetValueType(symbol)));
    }
    arrfree(globals);
    if (fflush(stream) != 0)
        fail_with_errno("cannot write %s", path);
    if (stream != stdout)
        write_output(path, (struct bytes){(uint8_t *)map, size}, OUTPUT_DATA);
}
