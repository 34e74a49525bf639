/* Making and changing LLVM IR, for lower/ and passes/. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#include "support/base/bytes.h"

typedef void instruction_visitor(LLVMBuilderRef builder, LLVMValueRef instruction);
/* The builder is positioned before the instruction, which the visitor may erase. */
void visit_instructions(LLVMModuleRef module, instruction_visitor *visit);
void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement);
/* `operand` may be null; otherwise there is a result of its type. */
LLVMValueRef build_assembly(LLVMBuilderRef builder, const char *text, const char *constraints,
                            LLVMValueRef operand, bool has_effects);
void run_llvm_passes(LLVMModuleRef module, LLVMTargetMachineRef target_machine, const char *passes);
/* The caller frees the result. */
struct bytes generate_object(LLVMModuleRef module, LLVMTargetMachineRef target_machine);
