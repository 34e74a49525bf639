/* The instructions that only compute. */
#include "support/base/containers.h"
#include "support/llvm/mapping.h"
#include "translate/llvm/lower/lowering.h"
#include "translate/llvm/rewrite.h"

static LLVMBasicBlockRef build_divide_error_block(struct function_lowering *state)
{
    const struct lowering *unit = state->unit;
    LLVMBasicBlockRef current_block = LLVMGetInsertBlock(unit->builder);
    LLVMBasicBlockRef error = LLVMAppendBasicBlockInContext(unit->context, state->output, "");
    LLVMPositionBuilderAtEnd(unit->builder, error);
    prevent_merging(unit,
                    call_runtime(unit, "pexe_divide_error", unit->scalars[SCALAR_VOID], nullptr, 0,
                                 PRIMITIVE_NO_RETURN));
    LLVMBuildUnreachable(unit->builder);
    LLVMPositionBuilderAtEnd(unit->builder, current_block);
    return error;
}

/* A constant zero is checked everywhere, since LLVM would drop the division. */
static void check_divisor(struct function_lowering *state)
{
    const struct lowering *unit = state->unit;
    LLVMValueRef divisor = state->operands[1];
    if (unit->machine->target->division_traps && !LLVMIsAConstant(divisor))
        return;
    LLVMValueRef is_zero = LLVMBuildIsNull(unit->builder, divisor, "");
    if (LLVMIsAConstant(is_zero) && LLVMIsNull(is_zero))
        return;
    LLVMTypeRef lanes = LLVMTypeOf(is_zero);
    if (state->instruction->descriptor.type.lanes)
        is_zero = call_intrinsic(unit, "llvm.vector.reduce.or", &lanes, 1, &is_zero, 1);
    build_unlikely_exit(state, is_zero, build_divide_error_block(state));
}

static LLVMValueRef build_multiply_high(const struct lowering *unit, const LLVMValueRef *operands)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef wide = LLVMInt128TypeInContext(unit->context);
    LLVMValueRef first = LLVMBuildZExt(builder, operands[0], wide, "");
    LLVMValueRef product =
        LLVMBuildNUWMul(builder, first, LLVMBuildZExt(builder, operands[1], wide, ""), "");
    LLVMValueRef high = LLVMBuildLShr(builder, product, LLVMConstInt(wide, 64, false), "");
    return LLVMBuildTrunc(builder, high, unit->scalars[SCALAR_I64], "");
}

static LLVMValueRef build_vector(const struct lowering *unit, LLVMTypeRef type, LLVMValueRef *lanes,
                                 uint32_t count)
{
    /* Constants go in at once: inserting them one by one would take quadratic time. */
    LLVMValueRef *constants = nullptr;
    for (uint32_t i = 0; i < count; i++)
        arrput(constants,
               LLVMIsAConstant(lanes[i]) ? lanes[i] : LLVMGetPoison(LLVMGetElementType(type)));
    LLVMValueRef vector = LLVMConstVector(constants, count);
    arrfree(constants);
    for (uint32_t i = 0; i < count; i++)
        if (!LLVMIsAConstant(lanes[i]))
            vector = LLVMBuildInsertElement(unit->builder, vector, lanes[i],
                                            lower_integer(unit, SCALAR_I32, i), "");
    return vector;
}

static LLVMValueRef lower_intrinsic(struct function_lowering *state, LLVMTypeRef type)
{
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    const struct instruction_kind *kind = get_instruction_kind(state->instruction);
    /* For these, the one flag that they can have is an argument. */
    bool flag_is_argument = kind->flags && !(kind->flags & MATH_FLAGS);
    if (flag_is_argument)
        arrput(state->operands, lower_integer(state->unit, SCALAR_I1, descriptor->flags != 0));
    LLVMValueRef call =
        call_intrinsic(state->unit, llvm_operations[descriptor->opcode].intrinsic, &type, 1,
                       state->operands, (unsigned)arrlenu(state->operands));
    apply_flags(call, descriptor->flags & MATH_FLAGS);
    return call;
}

static LLVMValueRef lower_operation(struct function_lowering *state, LLVMTypeRef type)
{
    const struct lowering *unit = state->unit;
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef *operands = state->operands;
    LLVMOpcode opcode = llvm_operations[descriptor->opcode].opcode;
    switch (descriptor->opcode) {
    case OP_compare:
        return LLVMBuildICmp(builder, llvm_integer_conditions[descriptor->variant], operands[0],
                             operands[1], "");
    case OP_fcompare:
        return LLVMBuildFCmp(builder, descriptor->variant, operands[0], operands[1], "");
    case OP_fneg: return LLVMBuildFNeg(builder, operands[0], "");
    case OP_multiply_high: return build_multiply_high(unit, operands);
    case OP_select: return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    case OP_freeze: return LLVMBuildFreeze(builder, operands[0], "");
    case OP_vector: return build_vector(unit, type, operands, descriptor->type.lanes);
    case OP_get_lane: return LLVMBuildExtractElement(builder, operands[0], operands[1], "");
    case OP_set_lane:
        return LLVMBuildInsertElement(builder, operands[0], operands[1], operands[2], "");
    case OP_shuffle:
        return LLVMBuildShuffleVector(builder, operands[0], operands[1],
                                      LLVMConstVector(operands + 2, descriptor->type.lanes), "");
    case OP_udiv:
    case OP_sdiv:
    case OP_urem:
    case OP_srem: check_divisor(state); break;
    default: break;
    }
    return state->instruction->operand_count == 1
        ? LLVMBuildCast(builder, opcode, operands[0], type, "")
        : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
}

LLVMValueRef lower_arithmetic(struct function_lowering *state)
{
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    LLVMTypeRef type = lower_type(state->unit, get_result_type(state->instruction));
    if (llvm_operations[descriptor->opcode].intrinsic)
        return lower_intrinsic(state, type);
    /* LLVM 22 folds the difference of two addresses in one variable to a malformed constant. */
    if (descriptor->opcode == OP_sub && LLVMIsAConstantExpr(state->operands[0])
        && LLVMIsAConstantExpr(state->operands[1]) && type == state->unit->scalars[SCALAR_I32])
        state->operands[0] =
            build_assembly(state->unit->builder, "", "=r,0", state->operands[0], false);
    LLVMValueRef result = lower_operation(state, type);
    apply_flags(result, descriptor->flags);
    return result;
}
