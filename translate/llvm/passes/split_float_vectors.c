/* Does arithmetic on vectors of float lane by lane, for a CPU whose vector unit flushes subnormal
 * numbers to zero. Code built with fast math has asked for speed, and is left alone. */

#include "translate/llvm/passes/passes.h"
#include "translate/llvm/rewrite.h"

enum { MAX_OPERANDS = 3 };

static bool needs_splitting(LLVMValueRef instruction)
{
    if (!LLVMIsABinaryOperator(instruction) && !LLVMIsAFCmpInst(instruction)
        && !LLVMIsAIntrinsicInst(instruction))
        return false;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind
        && LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMFloatTypeKind
        && (LLVMIsAFCmpInst(instruction) || LLVMTypeOf(instruction) == type)
        && !(LLVMGetFastMathFlags(instruction) & LLVMFastMathAllowReassoc);
}

static LLVMValueRef build_lane(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMValueRef lane)
{
    bool is_call = LLVMIsACallInst(instruction);
    unsigned count = is_call ? LLVMGetNumArgOperands(instruction) : 2;
    LLVMValueRef operands[MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < count; i++)
        operands[i] = LLVMBuildExtractElement(builder, LLVMGetOperand(instruction, i), lane, "");
    if (LLVMIsAFCmpInst(instruction))
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), operands[0], operands[1],
                             "");
    if (!is_call)
        return LLVMBuildBinOp(builder, LLVMGetInstructionOpcode(instruction), operands[0],
                              operands[1], "");
    LLVMValueRef vector_intrinsic = LLVMGetCalledValue(instruction);
    LLVMTypeRef scalar = LLVMTypeOf(operands[0]);
    LLVMValueRef scalar_intrinsic = LLVMGetIntrinsicDeclaration(
        LLVMGetGlobalParent(vector_intrinsic), LLVMGetIntrinsicID(vector_intrinsic), &scalar, 1);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(scalar_intrinsic), scalar_intrinsic,
                          operands, count, "");
}

static void split_instruction(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    if (!needs_splitting(instruction))
        return;
    LLVMTypeRef type = LLVMTypeOf(instruction),
                word = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
        LLVMValueRef lane = LLVMConstInt(word, i, false);
        result = LLVMBuildInsertElement(builder, result, build_lane(builder, instruction, lane),
                                        lane, "");
    }
    replace_instruction(instruction, result);
}

void split_float_vectors(LLVMModuleRef module)
{
    visit_instructions(module, split_instruction);
}
