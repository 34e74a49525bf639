/* On a MIPS FPU with legacy NaNs, neg.fmt is arithmetic: it replaces a NaN or keeps its sign. LLVM
 * selects it for fneg, for copysign with a known sign, and even for integer operations on the sign
 * bit. So this pass uses integer operations, with a mask whose value LLVM cannot see. LLVM avoids
 * abs.fmt by itself. */
#include <string.h>

#include "support/base/containers.h"
#include "translate/llvm/passes/passes.h"
#include "translate/llvm/rewrite.h"

/* The sign and payload of a NaN that these produce are unspecified. */
static bool is_arithmetic(LLVMValueRef value)
{
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv:
    case LLVMFCmp: return true;
    default: return false;
    }
}

static bool is_nan_observable(LLVMValueRef instruction)
{
    if (LLVMGetFastMathFlags(instruction) & LLVMFastMathNoNaNs)
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(instruction); use; use = LLVMGetNextUse(use))
        if (!is_arithmetic(LLVMGetUser(use)))
            return true;
    return false;
}

static bool is_copysign(LLVMValueRef instruction)
{
    static const char name[] = "llvm.copysign";
    return LLVMIsAIntrinsicInst(instruction)
        && LLVMGetIntrinsicID(LLVMGetCalledValue(instruction))
        == LLVMLookupIntrinsicID(name, sizeof name - 1);
}

static unsigned get_lane_count(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
}

/* Returns an integer constant with the size and lanes of `float_type`. */
static LLVMValueRef make_sign_mask(LLVMTypeRef float_type)
{
    unsigned lane_count = get_lane_count(float_type);
    LLVMTypeRef scalar = lane_count ? LLVMGetElementType(float_type) : float_type;
    unsigned width = LLVMGetTypeKind(scalar) == LLVMFloatTypeKind ? 32 : 64;
    LLVMValueRef mask = LLVMConstInt(LLVMIntTypeInContext(LLVMGetTypeContext(scalar), width),
                                     UINT64_C(1) << (width - 1), false);
    if (!lane_count)
        return mask;
    LLVMValueRef *lanes = nullptr;
    while (arrlenu(lanes) < lane_count)
        arrput(lanes, mask);
    mask = LLVMConstVector(lanes, lane_count);
    arrfree(lanes);
    return mask;
}

static bool is_sign_mask(LLVMValueRef value)
{
    unsigned width =
        value && LLVMIsAConstantInt(value) ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) : 0;
    return (width == 32 || width == 64)
        && LLVMConstIntGetZExtValue(value) == UINT64_C(1) << (width - 1);
}

/* Returns `constant` with every lane that is a sign mask made opaque. */
static LLVMValueRef make_masks_opaque(LLVMBuilderRef builder, LLVMValueRef constant)
{
    LLVMTypeRef word = LLVMInt32TypeInContext(LLVMGetTypeContext(LLVMTypeOf(constant)));
    unsigned lane_count = get_lane_count(LLVMTypeOf(constant));
    if (!lane_count)
        return is_sign_mask(constant) ? build_assembly(builder, "", "=r,0", constant, false)
                                      : constant;
    LLVMValueRef result = constant, opaque = nullptr;
    for (unsigned i = 0; i < lane_count; i++) {
        LLVMValueRef lane = LLVMGetAggregateElement(constant, i);
        if (!is_sign_mask(lane))
            continue;
        opaque = opaque ? opaque : make_masks_opaque(builder, lane);
        result = LLVMBuildInsertElement(builder, result, opaque, LLVMConstInt(word, i, false), "");
    }
    return result;
}

/* copysign(x, y) is x ^ ((x ^ y) & mask). */
static void expand_float_operation(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef change = make_masks_opaque(builder, make_sign_mask(type));
    LLVMValueRef bits =
        LLVMBuildBitCast(builder, LLVMGetOperand(instruction, 0), LLVMTypeOf(change), "");
    if (is_copysign(instruction)) {
        LLVMValueRef sign =
            LLVMBuildBitCast(builder, LLVMGetOperand(instruction, 1), LLVMTypeOf(change), "");
        change = LLVMBuildAnd(builder, LLVMBuildXor(builder, bits, sign, ""), change, "");
    }
    replace_instruction(
        instruction, LLVMBuildBitCast(builder, LLVMBuildXor(builder, bits, change, ""), type, ""));
}

static void expand_instruction(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if ((opcode == LLVMFNeg || is_copysign(instruction)) && is_nan_observable(instruction))
        expand_float_operation(builder, instruction);
    else if (opcode == LLVMXor || opcode == LLVMOr || opcode == LLVMAdd || opcode == LLVMSub)
        for (unsigned i = 0; i < 2; i++)
            if (LLVMIsAConstant(LLVMGetOperand(instruction, i)))
                LLVMSetOperand(instruction, i,
                               make_masks_opaque(builder, LLVMGetOperand(instruction, i)));
}

void expand_sign_operations(LLVMModuleRef module)
{
    visit_instructions(module, expand_instruction);
}
