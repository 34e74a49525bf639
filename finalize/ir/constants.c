#include "finalize/ir/constants.h"

static bool is_compound(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) || LLVMIsAConstantStruct(value) || LLVMIsAConstantArray(value)
        || LLVMIsAConstantVector(value);
}

bool mentions(LLVMValueRef value, bool (*test)(LLVMValueRef value))
{
    if (test(value))
        return true;
    unsigned count = is_compound(value) ? (unsigned)LLVMGetNumOperands(value) : 0;
    for (unsigned i = 0; i < count; i++)
        if (mentions(LLVMGetOperand(value, i), test))
            return true;
    return false;
}

static LLVMValueRef build_expression(struct pexe_context *ctx, LLVMValueRef model,
                                     LLVMValueRef *operands)
{
    LLVMBuilderRef builder = ctx->builder;
    LLVMOpcode opcode = LLVMGetConstOpcode(model);
    switch (opcode) {
    case LLVMGetElementPtr:
        return LLVMBuildGEPWithNoWrapFlags(builder, LLVMGetGEPSourceElementType(model), operands[0],
                                           operands + 1, (unsigned)arrlenu(operands) - 1, "",
                                           LLVMGEPGetNoWrapFlags(model));
    case LLVMExtractElement: return LLVMBuildExtractElement(builder, operands[0], operands[1], "");
    case LLVMInsertElement:
        return LLVMBuildInsertElement(builder, operands[0], operands[1], operands[2], "");
    case LLVMShuffleVector:
        pexe_reject(ctx, nullptr, "a constant shuffle of scalable vectors is not supported");
        return model;
    default:
        if (arrlen(operands) == 1)
            return LLVMBuildCast(builder, opcode, operands[0], LLVMTypeOf(model), "");
        return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    }
}

LLVMValueRef build_constant(struct pexe_context *ctx, LLVMValueRef value,
                            constant_rewriter *rewrite)
{
    LLVMValueRef *operands = nullptr;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        arrput(operands, rewrite(ctx, LLVMGetOperand(value, i)));
    if (!operands)
        return value;

    bool is_expression = LLVMIsAConstantExpr(value);
    LLVMValueRef stand_in =
        build_stand_in(ctx, is_expression ? operands[0] : LLVMGetPoison(LLVMTypeOf(value)));
    LLVMValueRef result = stand_in;
    if (is_expression) {
        operands[0] = stand_in;
        result = build_expression(ctx, value, operands);
    }
    for (unsigned i = 0; !is_expression && i < arrlenu(operands); i++)
        result = build_insert(ctx, result, i, operands[i]);
    remove_stand_in(stand_in);
    arrfree(operands);
    return result;
}

static void rewrite_phi(struct pexe_context *ctx, LLVMValueRef phi, constant_rewriter *rewrite)
{
    struct value_map *by_block = nullptr; /* A block that comes twice must bring the same value. */
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        if (!LLVMIsConstant(value) || LLVMIsAConstantInt(value))
            continue;
        LLVMValueRef end = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, i));
        if (!hmget(by_block, end)) {
            position_before(ctx, end);
            LLVMValueRef rewritten = rewrite(ctx, value);
            hmput(by_block, end, rewritten);
        }
        LLVMSetOperand(phi, i, hmget(by_block, end));
    }
    hmfree(by_block);
}

void rewrite_constant_operands(struct pexe_context *ctx, LLVMValueRef function,
                               constant_rewriter *rewrite)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (LLVMIsAPHINode(instruction)) {
            rewrite_phi(ctx, instruction, rewrite);
            continue;
        }
        /* A landingpad's clauses have to be constants. */
        unsigned count =
            LLVMIsALandingPadInst(instruction) ? 0 : (unsigned)LLVMGetNumOperands(instruction);
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef value = LLVMGetOperand(instruction, i);
            if (!LLVMIsConstant(value) || LLVMIsAConstantInt(value))
                continue;
            position_before(ctx, instruction);
            LLVMValueRef rewritten = rewrite(ctx, value);
            if (rewritten != value)
                LLVMSetOperand(instruction, i, rewritten);
        }
    }
}
