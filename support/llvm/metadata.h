/* LLVM's debug metadata, where LLVM-C has no accessor. Nodes are wrapped as values here, so
 * that LLVMGetOperand reads them. Returned arrays are stb_ds arrays, which the caller frees. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>

#include "support/llvm/dwarf.h"

/* These three keep null as it is. */
LLVMValueRef wrap_node(LLVMContextRef llvm, LLVMMetadataRef node);
LLVMMetadataRef unwrap_node(LLVMValueRef node);
/* The members are nodes, constants or null. */
LLVMValueRef make_tuple(LLVMContextRef llvm, const LLVMValueRef *members, size_t count);

LLVMValueRef make_integer_metadata(LLVMContextRef llvm, int64_t value);
LLVMValueRef make_string_metadata(LLVMContextRef llvm, const char *string);
unsigned get_member_count(LLVMValueRef tuple);
int64_t get_integer_member(LLVMValueRef node, unsigned index);
/* Empty if the operand is missing. */
const char *get_string_member(LLVMValueRef node, unsigned index);
LLVMValueRef *read_named_list(LLVMModuleRef module, const char *name);
void copy_named_list(LLVMModuleRef to, LLVMModuleRef from, const char *name);

/* For each run of LLVM's optimizer. Without it, a variable whose address goes to a function that is
 * later inlined keeps the value that it had before the call. */
#define KEEP_DECLARATIONS_OPTION "-instcombine-lower-dbg-declare=0"

#define UNIT_LIST "llvm.dbg.cu"
/* Declares that the module has debug information, to be written as this version of DWARF. */
void set_dwarf_version(LLVMModuleRef module, unsigned version);
LLVMMetadataRef make_compile_unit(LLVMDIBuilderRef builder, LLVMMetadataRef file,
                                  LLVMDWARFEmissionKind kind);
/* A function of unknown type, which starts at line 0. */
LLVMMetadataRef make_subprogram(LLVMDIBuilderRef builder, LLVMMetadataRef file, const char *name);

LLVMValueRef get_subprogram(LLVMContextRef llvm, LLVMMetadataRef local_scope);
LLVMValueRef get_compile_unit(LLVMValueRef subprogram);
LLVMValueRef get_compile_unit_file(LLVMValueRef unit);
/* Mangled, if the language does that. */
const char *get_linkage_name(LLVMValueRef subprogram);
const char *get_variable_name(LLVMValueRef variable);
/* The pairs of a source variable and an expression that describe a global. */
LLVMValueRef *get_descriptions(LLVMValueRef global);
void add_description(LLVMValueRef global, LLVMValueRef description);

struct debug_operation {
    enum dwarf_operation code;
    unsigned argument_count;
    uint64_t arguments[2];
};

/* False if it has an operation that is missing from enum dwarf_operation. */
bool read_expression(LLVMValueRef expression, struct debug_operation **operations);
LLVMValueRef make_expression(LLVMModuleRef module, const struct debug_operation *operations,
                             size_t count);
/* The description's expression will start from what these operations make of the address. */
void prepend_to_description(LLVMModuleRef module, LLVMValueRef description,
                            const struct debug_operation *operations, size_t count);
