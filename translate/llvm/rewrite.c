#include "translate/llvm/rewrite.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/llvm/helpers.h"

void visit_instructions(LLVMModuleRef module, instruction_visitor *visit)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_INSTRUCTION (instruction, function) {
            LLVMPositionBuilderBefore(builder, instruction);
            visit(builder, instruction);
        }
    LLVMDisposeBuilder(builder);
}

void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement)
{
    LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

LLVMValueRef build_assembly(LLVMBuilderRef builder, const char *text, const char *constraints,
                            LLVMValueRef operand, bool has_effects)
{
    LLVMContextRef context =
        LLVMGetTypeContext(LLVMTypeOf(LLVMBasicBlockAsValue(LLVMGetInsertBlock(builder))));
    LLVMTypeRef result = operand ? LLVMTypeOf(operand) : LLVMVoidTypeInContext(context);
    unsigned count = operand != nullptr;
    LLVMTypeRef type = LLVMFunctionType(result, &result, count, false);
    LLVMValueRef assembly =
        LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), has_effects,
                         false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder, type, assembly, &operand, count, "");
}

void run_llvm_passes(LLVMModuleRef module, LLVMTargetMachineRef target_machine, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, passes, target_machine, options);
    if (error)
        bug("LLVM: %s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

struct bytes generate_object(LLVMModuleRef module, LLVMTargetMachineRef target_machine)
{
    LLVMMemoryBufferRef buffer;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(target_machine, module, LLVMObjectFile, &message,
                                            &buffer))
        bug("LLVM: %s", message);
    size_t size = LLVMGetBufferSize(buffer);
    struct bytes object = {memcpy(allocate(size, 1), LLVMGetBufferStart(buffer), size), size};
    LLVMDisposeMemoryBuffer(buffer);
    return object;
}
