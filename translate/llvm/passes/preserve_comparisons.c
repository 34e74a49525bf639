/* For `x > c ? x : c`, where `c` is a constant, LLVM selects a minimum or maximum instruction such
 * as AArch64's fmaxnm or ARMv8's vmaxnm. If `x` is a signaling NaN, that returns a quiet NaN
 * instead of `c`. LLVM matches the pattern only if the comparison and the select have the same
 * operands, so this pass compares a frozen copy of `x`, which needs no instruction. */
#include "translate/llvm/passes/passes.h"
#include "translate/llvm/rewrite.h"

/* The users are not examined: the code generator may turn a branch into a select. */
static void freeze_operand(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    if (!LLVMIsAFCmpInst(instruction) || LLVMGetFastMathFlags(instruction) & LLVMFastMathNoNaNs)
        return;
    unsigned index = LLVMIsAConstant(LLVMGetOperand(instruction, 0)) ? 1 : 0;
    LLVMSetOperand(instruction, index,
                   LLVMBuildFreeze(builder, LLVMGetOperand(instruction, index), ""));
}

void preserve_comparisons(LLVMModuleRef module)
{
    visit_instructions(module, freeze_operand);
}
