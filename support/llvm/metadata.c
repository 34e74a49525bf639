#include "support/llvm/metadata.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

#include "support/base/containers.h"
#include "support/base/strings.h"

/* Operand indices in the nodes of llvm/IR/DebugInfoMetadata.h. */
enum {
    SCOPE_PARENT = 1,
    SUBPROGRAM_NAME = 2,
    SUBPROGRAM_LINKAGE_NAME = 3,
    SUBPROGRAM_UNIT = 5,
    VARIABLE_NAME = 1,
    DESCRIPTION_EXPRESSION = 1,
};

LLVMValueRef wrap_node(LLVMContextRef llvm, LLVMMetadataRef node)
{
    return node ? LLVMMetadataAsValue(llvm, node) : nullptr;
}

LLVMMetadataRef unwrap_node(LLVMValueRef node)
{
    return node ? LLVMValueAsMetadata(node) : nullptr;
}

static LLVMContextRef get_value_context(LLVMValueRef value)
{
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

LLVMValueRef make_tuple(LLVMContextRef llvm, const LLVMValueRef *members, size_t count)
{
    LLVMMetadataRef *nodes = allocate(count, sizeof(LLVMMetadataRef));
    for (size_t i = 0; i < count; i++)
        nodes[i] = unwrap_node(members[i]);
    LLVMValueRef tuple = wrap_node(llvm, LLVMMDNodeInContext2(llvm, nodes, count));
    free(nodes);
    return tuple;
}

LLVMValueRef make_integer_metadata(LLVMContextRef llvm, int64_t value)
{
    return LLVMConstInt(LLVMInt64TypeInContext(llvm), (uint64_t)value, false);
}

LLVMValueRef make_string_metadata(LLVMContextRef llvm, const char *string)
{
    return wrap_node(llvm, LLVMMDStringInContext2(llvm, string, strlen(string)));
}

unsigned get_member_count(LLVMValueRef tuple)
{
    return LLVMGetMDNodeNumOperands(tuple);
}

int64_t get_integer_member(LLVMValueRef node, unsigned index)
{
    return LLVMConstIntGetSExtValue(LLVMGetOperand(node, index));
}

const char *get_string_member(LLVMValueRef node, unsigned index)
{
    LLVMValueRef string = LLVMGetOperand(node, index);
    unsigned length;
    return string ? LLVMGetMDString(string, &length) : "";
}

LLVMValueRef *read_named_list(LLVMModuleRef module, const char *name)
{
    LLVMValueRef *nodes = nullptr;
    unsigned count = LLVMGetNamedMetadataNumOperands(module, name);
    if (count)
        LLVMGetNamedMetadataOperands(module, name, arraddnptr(nodes, count));
    return nodes;
}

void copy_named_list(LLVMModuleRef to, LLVMModuleRef from, const char *name)
{
    LLVMValueRef *nodes = read_named_list(from, name);
    for (size_t i = 0; i < arrlenu(nodes); i++)
        LLVMAddNamedMetadataOperand(to, name, nodes[i]);
    arrfree(nodes);
}

static void add_flag(LLVMModuleRef module, const char *name, unsigned value)
{
    LLVMTypeRef word = LLVMInt32TypeInContext(LLVMGetModuleContext(module));
    if (!LLVMGetModuleFlag(module, name, strlen(name)))
        LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, name, strlen(name),
                          LLVMValueAsMetadata(LLVMConstInt(word, value, false)));
}

void set_dwarf_version(LLVMModuleRef module, unsigned version)
{
    add_flag(module, "Debug Info Version", LLVMDebugMetadataVersion());
    add_flag(module, "Dwarf Version", version);
}

LLVMMetadataRef make_compile_unit(LLVMDIBuilderRef builder, LLVMMetadataRef file,
                                  LLVMDWARFEmissionKind kind)
{
    return LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageC, file, "", 0, true, "",
                                          0, 0, "", 0, kind, 0, false, false, "", 0, "", 0);
}

LLVMMetadataRef make_subprogram(LLVMDIBuilderRef builder, LLVMMetadataRef file, const char *name)
{
    LLVMMetadataRef type =
        LLVMDIBuilderCreateSubroutineType(builder, file, nullptr, 0, LLVMDIFlagZero);
    return LLVMDIBuilderCreateFunction(builder, file, name, strlen(name), "", 0, file, 0, type,
                                       true, true, 0, LLVMDIFlagZero, true);
}

LLVMValueRef get_subprogram(LLVMContextRef llvm, LLVMMetadataRef local_scope)
{
    LLVMValueRef scope = wrap_node(llvm, local_scope);
    while (LLVMGetMetadataKind(unwrap_node(scope)) != LLVMDISubprogramMetadataKind)
        scope = LLVMGetOperand(scope, SCOPE_PARENT);
    return scope;
}

LLVMValueRef get_compile_unit(LLVMValueRef subprogram)
{
    return LLVMGetOperand(subprogram, SUBPROGRAM_UNIT);
}

LLVMValueRef get_compile_unit_file(LLVMValueRef unit)
{
    return wrap_node(get_value_context(unit), LLVMDIScopeGetFile(unwrap_node(unit)));
}

const char *get_linkage_name(LLVMValueRef subprogram)
{
    const char *name = get_string_member(subprogram, SUBPROGRAM_LINKAGE_NAME);
    return *name ? name : get_string_member(subprogram, SUBPROGRAM_NAME);
}

const char *get_variable_name(LLVMValueRef variable)
{
    return get_string_member(variable, VARIABLE_NAME);
}

static unsigned get_debug_kind(LLVMValueRef global)
{
    return LLVMGetMDKindIDInContext(get_value_context(global), "dbg", 3);
}

LLVMValueRef *get_descriptions(LLVMValueRef global)
{
    LLVMValueRef *descriptions = nullptr;
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == get_debug_kind(global))
            arrput(descriptions,
                   wrap_node(get_value_context(global),
                             LLVMValueMetadataEntriesGetMetadata(entries, i)));
    LLVMDisposeValueMetadataEntries(entries);
    return descriptions;
}

/* LLVM 19 can only attach one description to a global. */
void add_description(LLVMValueRef global, LLVMValueRef description)
{
#if LLVM_VERSION_MAJOR >= 22
    LLVMGlobalAddMetadata(global, get_debug_kind(global), unwrap_node(description));
#else
    LLVMGlobalSetMetadata(global, get_debug_kind(global), unwrap_node(description));
#endif
}

static const struct dwarf_name {
    const char *name;
    unsigned code;
} dwarf_names[] = {
    {"DW_OP_LLVM_fragment", DW_OP_LLVM_fragment},
    {"DW_OP_LLVM_convert", DW_OP_LLVM_convert},
    {"DW_OP_LLVM_arg", DW_OP_LLVM_arg},
#define HANDLE_DW_OP(code, name, ...) {"DW_OP_" #name, code},
#define HANDLE_DW_ATE(code, name, ...) {"DW_ATE_" #name, code},
#include <llvm/BinaryFormat/Dwarf.def>
};

static bool parse_token(const char *token, uint64_t *value)
{
    char *end;
    *value = strtoull(token, &end, 10);
    for (size_t i = 0; *end && i < COUNT_OF(dwarf_names); i++)
        if (strcmp(token, dwarf_names[i].name) == 0) {
            *value = dwarf_names[i].code;
            return true;
        }
    return !*end;
}

/* LLVM-C shows an expression only as text: !DIExpression(DW_OP_plus_uconst, 4). */
bool read_expression(LLVMValueRef expression, struct debug_operation **operations)
{
    static const char separators[] = "(), ", operation_prefix[] = "DW_OP_";
    char *string = LLVMPrintValueToString(expression), *continuation;
    bool is_known = true;
    *operations = nullptr;
    strtok_r(string, separators, &continuation);
    for (const char *token; is_known && (token = strtok_r(nullptr, separators, &continuation));) {
        uint64_t value;
        is_known = parse_token(token, &value);
        struct debug_operation *last = *operations ? &arrlast(*operations) : nullptr;
        if (has_prefix(token, operation_prefix))
            arrput(*operations, ((struct debug_operation){.code = (enum dwarf_operation)value}));
        else if (last && last->argument_count < COUNT_OF(last->arguments))
            last->arguments[last->argument_count++] = value;
        else
            is_known = false;
    }
    LLVMDisposeMessage(string);
    if (!is_known)
        arrfree(*operations);
    return is_known;
}

LLVMValueRef make_expression(LLVMModuleRef module, const struct debug_operation *operations,
                             size_t count)
{
    uint64_t *words = nullptr;
    for (size_t i = 0; i < count; i++) {
        arrput(words, operations[i].code);
        for (unsigned j = 0; j < operations[i].argument_count; j++)
            arrput(words, operations[i].arguments[j]);
    }
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    LLVMMetadataRef expression = LLVMDIBuilderCreateExpression(builder, words, arrlenu(words));
    LLVMDisposeDIBuilder(builder);
    arrfree(words);
    return wrap_node(LLVMGetModuleContext(module), expression);
}

void prepend_to_description(LLVMModuleRef module, LLVMValueRef description,
                            const struct debug_operation *operations, size_t count)
{
    struct debug_operation *all;
    read_expression(LLVMGetOperand(description, DESCRIPTION_EXPRESSION), &all);
    for (size_t i = 0; i < count; i++)
        arrins(all, i, operations[i]);
    LLVMReplaceMDNodeOperandWith(description, DESCRIPTION_EXPRESSION,
                                 unwrap_node(make_expression(module, all, arrlenu(all))));
    arrfree(all);
}
