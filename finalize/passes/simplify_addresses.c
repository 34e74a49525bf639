/* Reduce address arithmetic to steps that add one index times one size, and put the steps that
 * only add a constant to a variable's address back into operands.
 * Needs:   expand-constant-exprs.
 * Ensures: getelementptr has one index; that index, an alloca's count and the integer of a
 *          ptrtoint or inttoptr are as wide as a pointer.
 * Leaves:  vectors of pointers, which are for scalarise-vectors. */
#include "finalize/ir/globals.h"

/* The builder would fold a truncated address into a constant expression. */
static LLVMValueRef build_unfolded_resize(struct pexe_context *ctx, LLVMValueRef value,
                                          LLVMTypeRef type, bool is_signed)
{
    if (LLVMTypeOf(value) == type || !LLVMIsAConstantExpr(value))
        return build_resize(ctx, value, type, is_signed);
    LLVMValueRef stand_in = build_stand_in(ctx, value);
    LLVMValueRef resized = build_resize(ctx, stand_in, type, is_signed);
    remove_stand_in(stand_in);
    return resized;
}

/* Returns the variable that the address is a constant distance from, or null. */
static LLVMValueRef find_variable(const struct pexe_context *ctx, LLVMValueRef address,
                                  int64_t *offset)
{
    *offset = 0;
    if (LLVMIsAConstantExpr(address) && opcode_of(address) == LLVMGetElementPtr
        && find_constant_offset(ctx, address, offset))
        address = LLVMGetOperand(address, 0);
    return LLVMIsAGlobalVariable(address);
}

static LLVMValueRef build_step(struct pexe_context *ctx, LLVMValueRef base,
                               const struct address_step *step, LLVMGEPNoWrapFlags flags)
{
    int64_t offset;
    LLVMValueRef variable = step->index ? nullptr : find_variable(ctx, base, &offset);
    if (variable)
        return constant_address(ctx, variable,
                                (int64_t)((uint64_t)offset + (uint64_t)step->offset));

    LLVMTypeRef element = integer_type(ctx, 8);
    if (step->index && step->stride != 1)
        element = LLVMArrayType2(element, step->stride);
    LLVMValueRef index = step->index ? build_unfolded_resize(ctx, step->index, word_type(ctx), true)
                                     : constant(word_type(ctx), step->offset);
    LLVMValueRef stand_in = LLVMIsConstant(base) ? build_stand_in(ctx, base) : nullptr;
    LLVMValueRef address = LLVMBuildGEPWithNoWrapFlags(
        ctx->builder, element, stand_in ? stand_in : base, &index, 1, "", flags);
    if (stand_in)
        remove_stand_in(stand_in);
    return address;
}

static void simplify_gep(struct pexe_context *ctx, LLVMValueRef gep)
{
    LLVMValueRef address = LLVMGetOperand(gep, 0);
    if (LLVMGetNumOperands(gep) == 2 && LLVMTypeOf(LLVMGetOperand(gep, 1)) == word_type(ctx)
        && !LLVMIsConstant(address) && LLVMGetGEPSourceElementType(gep) == integer_type(ctx, 8))
        return;
    struct address_step *steps = address_steps(ctx, gep);
    position_before(ctx, gep);
    for (size_t i = 0; i < arrlenu(steps); i++)
        address = build_step(ctx, address, &steps[i], LLVMGEPGetNoWrapFlags(gep));
    arrfree(steps);
    replace_instruction(gep, address);
}

static void simplify_to_integer(struct pexe_context *ctx, LLVMValueRef cast)
{
    position_before(ctx, cast);
    LLVMValueRef word =
        LLVMBuildPtrToInt(ctx->builder, LLVMGetOperand(cast, 0), word_type(ctx), "");
    replace_instruction(cast, build_unfolded_resize(ctx, word, LLVMTypeOf(cast), false));
}

static void resize_operand(struct pexe_context *ctx, LLVMValueRef instruction)
{
    position_before(ctx, instruction);
    LLVMSetOperand(
        instruction, 0,
        build_unfolded_resize(ctx, LLVMGetOperand(instruction, 0), word_type(ctx), false));
}

static void simplify_to_pointer(struct pexe_context *ctx, LLVMValueRef cast)
{
    resize_operand(ctx, cast);
    LLVMValueRef word = LLVMGetOperand(cast, 0);
    if (LLVMIsAConstantInt(word))
        replace_instruction(cast, LLVMConstIntToPtr(word, LLVMTypeOf(cast)));
}

static void simplify_addresses(struct pexe_context *ctx, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (is_kind(LLVMTypeOf(instruction), LLVMVectorTypeKind))
            continue;
        switch (LLVMGetInstructionOpcode(instruction)) {
        case LLVMGetElementPtr: simplify_gep(ctx, instruction); break;
        case LLVMPtrToAddr:
        case LLVMPtrToInt: simplify_to_integer(ctx, instruction); break;
        case LLVMIntToPtr: simplify_to_pointer(ctx, instruction); break;
        case LLVMAlloca: resize_operand(ctx, instruction); break;
        default: break;
        }
    }
}

const struct pexe_pass simplify_addresses_pass = {
    .name = "simplify-addresses",
    .description = "Leave getelementptr with one index, and pointer casts at a pointer's width",
    .prerequisites = PREREQUISITES("expand-constant-exprs"),
    .run_on_function = simplify_addresses,
};
