/* Iterators and accessors that are missing from LLVM-C. Unlike mapping.h, independent of abi/. */
#pragma once

#include <llvm-c/Core.h>
#include <stddef.h>

/* The attribute index of a function or call itself, as opposed to its result or parameters. */
#define FUNCTION_ATTRIBUTE_INDEX ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

/* A call or invoke, but not of an intrinsic. */
static inline bool is_non_intrinsic_call(LLVMValueRef instruction)
{
    return (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction))
        && !LLVMIsAIntrinsicInst(instruction);
}

/* The body may delete the current element. */
#define FOR_EACH_VALUE(value, first, get_next)                                                     \
    for (LLVMValueRef value = (first), value##_next;                                               \
         (value) && (value##_next = get_next(value), true); (value) = value##_next)
#define FOR_EACH_FUNCTION(value, module)                                                           \
    FOR_EACH_VALUE (value, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define FOR_EACH_VARIABLE(value, module)                                                           \
    FOR_EACH_VALUE (value, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define FOR_EACH_INSTRUCTION(value, function)                                                      \
    FOR_EACH_VALUE (value, get_first_instruction(function), get_next_instruction)

static inline LLVMValueRef get_first_instruction_from(LLVMBasicBlockRef block)
{
    while (block && !LLVMGetFirstInstruction(block))
        block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : nullptr;
}

static inline LLVMValueRef get_first_instruction(LLVMValueRef function)
{
    return get_first_instruction_from(LLVMGetFirstBasicBlock(function));
}

static inline LLVMValueRef get_next_instruction(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    if (next)
        return next;
    return get_first_instruction_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

static inline LLVMValueRef get_parent_function(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static inline const char *get_value_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}
