#include "frontend/linker/stack_size.h"

#include <sys/param.h>

#include "support/base/containers.h"
#include "support/llvm/metadata.h"

static const char list_name[] = "pexe.stack_sizes";
/* musl's DEFAULT_STACK_SIZE and DEFAULT_STACK_MAX. */
constexpr uint64_t MIN_SIZE = 128 << 10;
constexpr uint64_t MAX_SIZE = 8 << 20;

void record_library_stack_size(LLVMModuleRef library, uint64_t size)
{
    LLVMContextRef llvm = LLVMGetModuleContext(library);
    LLVMValueRef member = make_integer_metadata(llvm, (int64_t)MIN(size, MAX_SIZE));
    LLVMAddNamedMetadataOperand(library, list_name, make_tuple(llvm, &member, 1));
}

bool set_default_stack_size(LLVMModuleRef program, uint64_t size)
{
    /* A program that creates no thread does not have the variable. */
    LLVMValueRef variable = LLVMGetNamedGlobal(program, "__default_stacksize");
    if (!variable || LLVMIsDeclaration(variable))
        return false;
    uint64_t libc_size = LLVMConstIntGetZExtValue(LLVMGetInitializer(variable));
    size = size ? MIN(MAX(size, MIN_SIZE), MAX_SIZE) : libc_size;
    LLVMValueRef *library_sizes = read_named_list(program, list_name);
    for (size_t i = 0; i < arrlenu(library_sizes); i++)
        size = MAX(size, (uint64_t)get_integer_member(library_sizes[i], 0));
    arrfree(library_sizes);
    LLVMSetInitializer(variable, LLVMConstInt(LLVMGlobalGetValueType(variable), size, false));
    return size != libc_size;
}
