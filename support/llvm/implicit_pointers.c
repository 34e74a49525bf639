#include "support/llvm/implicit_pointers.h"

#include <string.h>

#include "support/base/containers.h"

void add_pointer_annotation(struct pointer_annotation **annotations,
                            struct pointer_annotation annotation)
{
    const struct pointer_annotation *other = hmgetp_null(*annotations, annotation.key);
    if (other && memcmp(other, &annotation, sizeof annotation) != 0)
        annotation.base = BASE_UNKNOWN;
    hmputs(*annotations, annotation);
}

static uint64_t hash_and_free(char *string)
{
    uint64_t hash = stbds_hash_bytes(string, strlen(string), 0);
    free(string);
    return hash;
}

uint64_t get_variable_key(LLVMContextRef llvm, LLVMValueRef variable)
{
    LLVMValueRef function = get_subprogram(llvm, LLVMDIVariableGetScope(unwrap_node(variable)));
    return hash_and_free(format_string("%s has %s at %u", get_linkage_name(function),
                                       get_variable_name(variable),
                                       LLVMDIVariableGetLine(unwrap_node(variable))));
}

uint64_t get_argument_key(LLVMContextRef llvm, LLVMMetadataRef call_location, const char *callee,
                          unsigned index)
{
    LLVMValueRef function = get_subprogram(llvm, LLVMDILocationGetScope(call_location));
    return hash_and_free(format_string("%s gives %s %u at %u:%u", get_linkage_name(function),
                                       callee, index, LLVMDILocationGetLine(call_location),
                                       LLVMDILocationGetColumn(call_location)));
}

uint32_t get_variable_id(const char *name, unsigned line)
{
    return (uint32_t)hash_and_free(format_string("%s at %u", name, line));
}
