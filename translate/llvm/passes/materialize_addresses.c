/* Puts an address into a register where LLVM's code generators would fold it wrongly. The x32 one
 * can neither call a symbol plus an offset nor multiply a slot's address by 3, 5 or 9. The AArch64
 * one assumes that a label is as aligned as any access through it. Optimization passes create such
 * constants too, so this pass runs after them. */
#include "translate/llvm/passes/passes.h"
#include "translate/llvm/rewrite.h"

static bool contains_label(LLVMValueRef value)
{
    for (int i = 0; LLVMIsAConstantExpr(value) && i < LLVMGetNumOperands(value); i++)
        if (contains_label(LLVMGetOperand(value, i)))
            return true;
    return LLVMIsABlockAddress(value);
}

/* The code generator may fold any other callee into a symbol plus an offset. */
static bool is_opaque_callee(LLVMValueRef callee)
{
    return LLVMIsAFunction(callee) || LLVMIsAInlineAsm(callee) || LLVMIsALoadInst(callee)
        || LLVMIsAArgument(callee) || LLVMIsAPHINode(callee);
}

static bool is_constant_frame_address(LLVMValueRef address)
{
    while (LLVMIsAFreezeInst(address)
           || (LLVMIsAGetElementPtrInst(address)
               && LLVMIsConstant(LLVMGetOperand(address, LLVMGetNumOperands(address) - 1))))
        address = LLVMGetOperand(address, 0);
    return LLVMIsAAllocaInst(address);
}

/* For a constant offset from a slot in such a block, CodeGenPrepare alternates for ever between
 * addressing from the slot and from that offset. It merges a block with those that it jumps to. */
static bool leads_to_indirect_jump(LLVMBasicBlockRef block)
{
    enum { MAX_JUMPS = 64 };
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < MAX_JUMPS && !LLVMIsAIndirectBrInst(terminator)
         && LLVMGetNumSuccessors(terminator) == 1;
         i++)
        terminator = LLVMGetBasicBlockTerminator(LLVMGetSuccessor(terminator, 0));
    return LLVMIsAIndirectBrInst(terminator);
}

static void materialize_operand(LLVMBuilderRef builder, LLVMValueRef instruction, unsigned index)
{
    LLVMValueRef value = LLVMGetOperand(instruction, index);
    LLVMSetOperand(instruction, index, build_assembly(builder, "", "=r,0", value, false));
}

static bool is_word(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind
        || type == LLVMInt32TypeInContext(LLVMGetTypeContext(type));
}

static void materialize_instruction_addresses(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    if (LLVMIsAPHINode(instruction) || LLVMIsATerminatorInst(instruction))
        return;
    unsigned count = (unsigned)LLVMGetNumOperands(instruction);
    if (LLVMIsACallInst(instruction) && !is_opaque_callee(LLVMGetCalledValue(instruction)))
        materialize_operand(builder, instruction, count - 1);
    if (LLVMIsAPtrToIntInst(instruction) && is_word(LLVMTypeOf(instruction))
        && is_constant_frame_address(LLVMGetOperand(instruction, 0)))
        materialize_operand(builder, instruction, 0);
    if (LLVMIsAGetElementPtrInst(instruction) && LLVMIsAAllocaInst(LLVMGetOperand(instruction, 0))
        && is_constant_frame_address(instruction)
        && leads_to_indirect_jump(LLVMGetInstructionParent(instruction)))
        materialize_operand(builder, instruction, 0);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (contains_label(operand) && is_word(LLVMTypeOf(operand)))
            materialize_operand(builder, instruction, i);
    }
}

void materialize_addresses(LLVMModuleRef module)
{
    visit_instructions(module, materialize_instruction_addresses);
}
