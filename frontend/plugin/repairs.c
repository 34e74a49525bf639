#include "frontend/plugin/repairs.h"

#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>

#include "support/base/memory.h"
#include "support/base/strings.h"
#include "support/llvm/helpers.h"

static void remove_attributes(LLVMValueRef call, LLVMAttributeIndex index)
{
    unsigned count = LLVMGetCallSiteAttributeCount(call, index);
    LLVMAttributeRef *attributes = allocate(count + 1, sizeof(LLVMAttributeRef));
    LLVMGetCallSiteAttributes(call, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMRemoveCallSiteEnumAttribute(call, index, LLVMGetEnumAttributeKind(attributes[i]));
    free(attributes);
}

/* For a plain function cast to a variadic type, clang makes a call with more arguments than its
 * type has. Bitcode leaves those out, but not their attributes. */
static void drop_stray_attributes(LLVMValueRef call)
{
    LLVMTypeRef type = LLVMGetCalledFunctionType(call);
    if (!LLVMIsFunctionVarArg(type))
        for (unsigned i = LLVMCountParamTypes(type); i < LLVMGetNumArgOperands(call); i++)
            remove_attributes(call, i + 1);
}

void remove_kcfi_symbols(LLVMModuleRef module)
{
    size_t length;
    const char *assembly = LLVMGetModuleInlineAsm(module, &length);
    char *lines = format_string("%.*s", (int)length, assembly);
    LLVMSetModuleInlineAsm2(module, "", 0);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
        if (!matches_any(line, ".weak?__kcfi_typeid_* .set?__kcfi_typeid_*"))
            LLVMAppendModuleInlineAsm(module, line, strlen(line));
    free(lines);
}

void repair_module(LLVMModuleRef module)
{
    FOR_EACH_FUNCTION (function, module)
        for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
            if (LLVMIsACallInst(LLVMGetUser(use)) || LLVMIsAInvokeInst(LLVMGetUser(use)))
                drop_stray_attributes(LLVMGetUser(use));
}
