#include "frontend/linker/layout.h"

#include <llvm-c/Target.h>
#include <stdlib.h>

#include "abi/limits.h"
#include "frontend/ir.h"
#include "support/base/diagnostic.h"
#include "support/base/memory.h"
#include "support/llvm/helpers.h"

/* Empty without debug information. */
static const char *place_of(LLVMValueRef global)
{
    char *location = source_location(global);
    return location ? format_string("%s: ", location) : "";
}

static void check_static_data(LLVMModuleRef module)
{
    uint64_t total = 0, largest_size = 0;
    LLVMValueRef largest = nullptr;
    FOR_EACH_VARIABLE (each, module) {
        if (LLVMIsDeclaration(each) || !LLVMGetFirstUse(each))
            continue;
        uint64_t size =
            LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMGlobalGetValueType(each));
        total += size;
        if (size > largest_size) {
            largest_size = size;
            largest = each;
        }
    }
    if (total > MAX_STATIC_DATA)
        fail("%sthe variables take over 1.75 GiB, which is not portable; '%s' is the largest",
             place_of(largest), symbol_name(largest));
}

static void check_bound(LLVMValueRef function, const char *prefix, const char *section)
{
    char *name = format_string("%s%s", prefix, section);
    LLVMValueRef bound = find_symbol(LLVMGetGlobalParent(function), name);
    if (bound && LLVMIsDeclaration(bound) && LLVMGetFirstUse(bound))
        fail("%sthe function '%s' is in section '%s'; only the device places code, so '%s' is not "
             "portable",
             place_of(function), symbol_name(function), section, name);
    free(name);
}

void require_portable_layout(LLVMModuleRef module)
{
    check_static_data(module);
    FOR_EACH_FUNCTION (each, module) {
        const char *section = LLVMGetSection(each);
        if (section && !LLVMIsDeclaration(each)) {
            check_bound(each, "__start_", section);
            check_bound(each, "__stop_", section);
        }
    }
}
