/* The developer's side file, which maps the instructions of one pexe to source locations.
 *
 * It is a line of text with the digest of the pexe's module, then one zstd frame of LLVM bitcode.
 * The bitcode is only metadata: the program's debug information, and the lists below. They name
 * functions, variables, instructions and values by their indices in the module. */
#pragma once

#include "support/base/digest.h"
#include "support/llvm/metadata.h"

/* One tuple for each function. */
#define FUNCTION_LIST "pexe.functions"
enum function_field {
    FUNCTION_FIELD_NAME,
    FUNCTION_FIELD_SUBPROGRAM, /* null without debug information; the next two are empty then. */
    FUNCTION_FIELD_LOCATIONS,  /* One for each instruction, or null. */
    FUNCTION_FIELD_RECORDS,
    FUNCTION_FIELD_COUNT,
};

/* A record says where a source variable is, from just before an instruction on. */
enum record_field {
    RECORD_INSTRUCTION,
    RECORD_KIND,
    RECORD_VARIABLE,
    RECORD_EXPRESSION,
    RECORD_LOCATION,
    /* Each is a constant, or a tuple with the fields of a struct operand. There, `addend` is also
     * added to a value that is a pointer. There are none if the variable is optimized out. */
    RECORD_OPERANDS,
};

enum record_kind {
    RECORD_VALUE,
    RECORD_COMPUTED_VALUE, /* Its expression takes the operands with DW_OP_LLVM_arg. */
    RECORD_ADDRESS,        /* As LLVM's #dbg_declare. */
};

enum operand_field { OPERAND_FIELD_KIND, OPERAND_FIELD_INDEX, OPERAND_FIELD_ADDEND };

/* One tuple for each variable: its name, then its descriptions. */
#define VARIABLE_LIST "pexe.variables"
/* Tuples of an offset from the thread pointer, then descriptions. */
#define THREAD_LOCAL_LIST "pexe.thread_locals"
/* Tuples of an initializer, then descriptions: variables that never change and are not in the pexe.
 */
#define CONSTANT_LIST "pexe.constants"

enum { DEBUG_DWARF_VERSION = 5 };

struct debug_file {
    const char *path;
    struct digest module;
    struct bytes bitcode;
};

void write_debug_file(const char *path, struct digest module, LLVMModuleRef lists);
struct debug_file read_debug_file(const char *path);
/* Fails unless the file was made along with this module, which the file named `owner` contains or
 * was translated from. */
void require_same_build(const struct debug_file *file, const char *module_id, const char *owner);
/* The context owns the result. */
LLVMModuleRef load_debug_lists(const struct debug_file *file, LLVMContextRef llvm);
