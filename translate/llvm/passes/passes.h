/* Changes to LLVM IR between lowering and code generation, in this order. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stddef.h>

/* Vectorizes and unrolls for the CPU of `target_machine`, under the module's 32-bit layout. */
void optimize_for_cpu(LLVMModuleRef module, LLVMTargetMachineRef target_machine);
void materialize_addresses(LLVMModuleRef module);
void split_float_vectors(LLVMModuleRef module);
void expand_sign_operations(LLVMModuleRef module);
void preserve_comparisons(LLVMModuleRef module);
/* Also sets the module's data layout to that of `target_machine`. */
void widen_pointers(LLVMModuleRef module, LLVMTargetMachineRef target_machine);

/* For optimize_for_cpu. */
size_t count_tight_loops(LLVMValueRef function);
