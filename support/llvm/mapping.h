/* The LLVM equivalents of the opcodes, flags and variants in abi/, for the finalizer and the
 * translator to look up in opposite directions. Each table is indexed by the value from abi/. */
#pragma once

#include <llvm-c/Core.h>

#include "abi/module.h"
#include "support/llvm/helpers.h"

struct llvm_operation {
    LLVMOpcode opcode;     /* 0 unless it is one instruction with the same operands. */
    const char *intrinsic; /* null unless it is one intrinsic, overloaded on the main type. */
};

/* A flag that LLVM keeps as one bit of an instruction. */
struct llvm_flag {
    enum instruction_flag flag;
    LLVMBool (*get)(LLVMValueRef);
    void (*set)(LLVMValueRef, LLVMBool);
};

struct llvm_attribute {
    enum function_flag flag;
    const char *name;
};

enum { LLVM_FLAG_COUNT = 6, LLVM_ATTRIBUTE_COUNT = 4 };

extern const struct llvm_operation llvm_operations[OPCODE_COUNT];
extern const struct llvm_flag llvm_flags[LLVM_FLAG_COUNT];
extern const struct llvm_attribute llvm_attributes[LLVM_ATTRIBUTE_COUNT];
extern const LLVMIntPredicate llvm_integer_conditions[MAX_VARIANTS];
extern const LLVMAtomicOrdering llvm_orders[ORDER_SEQUENTIAL + 1];
extern const LLVMAtomicRMWBinOp llvm_updates[UPDATE_COUNT];

LLVMFastMathFlags get_llvm_math_flags(enum instruction_flag flags);
enum instruction_flag get_module_math_flags(LLVMFastMathFlags flags);
unsigned get_llvm_attribute_kind(const char *name);
