/* How a pointer to a variable that is optimized away gets DW_OP_implicit_pointer, which LLVM cannot
 * emit. LLVM forgets such a pointer's value, so:
 *
 * 1. The clang plugin records annotations about the code as it was before optimization.
 * 2. The finalizer follows them through inlined calls, and sets the pointer's value to a marker.
 * 3. The translator finds the marker in the linked DWARF, and writes the operation over it. */
#pragma once

#include "support/llvm/metadata.h"

/* Tuples of a compile unit's file and a string that contains its annotations. The unit itself would
 * make the module invalid once its debug information is stripped. */
#define POINTER_ANNOTATION_LIST "pexe.pointer_facts"

enum pointer_base { BASE_UNKNOWN, BASE_ARGUMENT, BASE_VARIABLE };

/* The only value of a pointer variable, or what a call passes as one argument: an argument or a
 * variable's address, both of the function that it is in, plus an offset. */
struct pointer_annotation {
    uint64_t key;
    enum pointer_base base;
    uint32_t target; /* The argument's index, or the variable's id. */
    int64_t offset;
};

/* Inserts into a hash map. A macro can put several calls or variables at one location, and a file
 * can be compiled twice, so conflicting annotations cancel out. */
void add_pointer_annotation(struct pointer_annotation **annotations,
                            struct pointer_annotation annotation);
/* Keys are made from names and lines, since the annotations come from a copy of the module. */
uint64_t get_variable_key(LLVMContextRef llvm, LLVMValueRef variable);
uint64_t get_argument_key(LLVMContextRef llvm, LLVMMetadataRef call_location, const char *callee,
                          unsigned index);
/* Identifies a variable within its function. */
uint32_t get_variable_id(const char *name, unsigned line);

/* A marker is an expression that pushes these words, in this order, each with MARKER_BIT set. */
enum marker_field {
    MARKER_FIELD_MAGIC,
    MARKER_FIELD_DEPTH, /* The number of inlined calls between the variable and the pointer. */
    MARKER_FIELD_TARGET,
    MARKER_FIELD_OFFSET,
    MARKER_FIELD_COUNT,
};

#define MARKER_BIT (UINT64_C(1) << 62)
#define MARKER_MAGIC UINT32_C(0x65786570)
