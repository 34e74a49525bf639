#include "finalize/debug/pointer_markers.h"

#include <string.h>

#include "support/base/containers.h"

/* Two files may have functions of one name. */
static uint64_t key_within(LLVMValueRef file, uint64_t key)
{
    return key ^ stbds_hash_bytes((void *)&file, sizeof file, 0);
}

struct pointer_annotation *read_pointer_facts(LLVMModuleRef module)
{
    struct pointer_annotation *facts = nullptr, fact;
    LLVMValueRef *entries = read_named_list(module, POINTER_ANNOTATION_LIST);
    for (size_t i = 0; i < arrlenu(entries); i++) {
        unsigned size;
        const char *bytes = LLVMGetMDString(LLVMGetOperand(entries[i], 1), &size);
        for (size_t at = 0; at + sizeof fact <= size; at += sizeof fact) {
            memcpy(&fact, bytes + at, sizeof fact);
            fact.key = key_within(LLVMGetOperand(entries[i], 0), fact.key);
            add_pointer_annotation(&facts, fact);
        }
    }
    arrfree(entries);
    return facts;
}

static LLVMValueRef make_marker(LLVMModuleRef module, const uint32_t words[MARKER_FIELD_COUNT])
{
    struct debug_operation operations[2 * MARKER_FIELD_COUNT + 1], *next = operations;
    for (size_t i = 0; i < MARKER_FIELD_COUNT; i++) {
        *next++ = (struct debug_operation){DW_OP_constu, 1, {MARKER_BIT | words[i]}};
        *next++ = (struct debug_operation){.code = DW_OP_xor};
    }
    *next = (struct debug_operation){.code = DW_OP_stack_value};
    return make_expression(module, operations, COUNT_OF(operations));
}

static LLVMValueRef function_at(LLVMContextRef llvm, LLVMMetadataRef location)
{
    return get_subprogram(llvm, LLVMDILocationGetScope(location));
}

LLVMValueRef find_pointer_marker(LLVMModuleRef module, struct pointer_annotation *facts,
                                 LLVMValueRef variable, LLVMMetadataRef location)
{
    LLVMContextRef llvm = LLVMGetModuleContext(module);
    uint64_t key = get_variable_key(llvm, variable);
    int64_t offset = 0;
    for (uint32_t depth = 0; facts; depth++) {
        LLVMValueRef function = function_at(llvm, location);
        struct pointer_annotation fact =
            hmgets(facts, key_within(get_compile_unit_file(get_compile_unit(function)), key));
        offset += fact.offset;
        if (fact.base == BASE_VARIABLE)
            return make_marker(module,
                               (uint32_t[]){MARKER_MAGIC, depth, fact.target, (uint32_t)offset});
        location = LLVMDILocationGetInlinedAt(location);
        if (fact.base != BASE_ARGUMENT || !location)
            break;
        key = get_argument_key(llvm, location, get_linkage_name(function), fact.target);
    }
    return nullptr;
}
