/* LLVM's sizes wrap, LLVM-C cuts an alignment to 32 bits, and the optimiser folds an address space
 * away. Later stages would see only what is left of these, so they are rejected first. */
#include "finalize/validate_input.h"

#include <string.h>

#include "abi/limits.h"
#include "finalize/ir/calls.h"
#include "finalize/ir/constants.h"

struct validator {
    const char *input_name;
    LLVMTargetDataRef layout;
    LLVMValueRef owner; /* The function or variable being checked. */
    struct {
        LLVMTypeRef key;
        bool value;
    } *checked_aggregates;
};

[[noreturn]] static void reject(const struct validator *validator, const char *what)
{
    fail("%s: in %s: a pexe cannot hold %s", validator->input_name,
         get_value_name(validator->owner), what);
}

static void check_size(const struct validator *validator, LLVMTypeRef type, uint64_t count)
{
    if (count && LLVMABISizeOfType(validator->layout, type) > UINT32_MAX / count)
        reject(validator, "an object of 4 GiB or more");
}

static bool is_in_other_space(LLVMTypeRef type)
{
    type = lane_type(type);
    return is_kind(type, LLVMPointerTypeKind) && LLVMGetPointerAddressSpace(type) != 0;
}

static bool points_to_other_space(LLVMValueRef value)
{
    return is_in_other_space(LLVMTypeOf(value));
}

/* Members come first, so that no size which has wrapped is believed. */
static void check_type(struct validator *validator, LLVMTypeRef type)
{
    if (is_in_other_space(type))
        reject(validator, "an address space");
    if (!is_aggregate(type) || hmget(validator->checked_aggregates, type))
        return;
    hmput(validator->checked_aggregates, type, true);
    bool is_array = is_kind(type, LLVMArrayTypeKind);
    for (unsigned i = 0; i < (is_array ? 1 : member_count(type)); i++)
        check_type(validator, member_type(type, i));
    if (!LLVMTypeIsSized(type))
        return;
    if (is_array)
        check_size(validator, member_type(type, 0), LLVMGetArrayLength2(type));
    else
        check_size(validator, type, 1);
}

static void check_value(struct validator *validator, LLVMValueRef value)
{
    check_type(validator, LLVMTypeOf(value));
    if (mentions(value, points_to_other_space))
        reject(validator, "an address space");
}

/* 2^32 arrives as 0. */
static void check_alignment(const struct validator *validator, uint64_t alignment, uint64_t limit)
{
    if (alignment == 0 || alignment > limit)
        reject(validator, "an alignment of over 256 MiB");
}

static void check_object(struct validator *validator, LLVMTypeRef type, uint64_t count,
                         uint64_t alignment)
{
    check_type(validator, type);
    check_size(validator, type, count);
    check_alignment(validator, alignment, UINT64_C(1) << MAX_ALIGNMENT_LOG2);
}

static void check_copied_argument(struct validator *validator, LLVMValueRef owner, unsigned number)
{
    LLVMAttributeRef by_value = find_attribute(owner, PARAMETER(number), "byval");
    if (!by_value)
        return;
    check_object(validator, LLVMGetTypeAttributeValue(by_value), 1,
                 stated_alignment(owner, number));
}

static void check_instruction(struct validator *validator, LLVMValueRef instruction)
{
    check_type(validator, LLVMTypeOf(instruction));
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++)
        check_value(validator, LLVMGetOperand(instruction, i));
    for (unsigned i = 0; is_call(instruction) && i < LLVMGetNumArgOperands(instruction); i++)
        check_copied_argument(validator, instruction, i);

    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAlloca: {
        LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(instruction, 0));
        check_object(validator, LLVMGetAllocatedType(instruction),
                     count ? LLVMConstIntGetZExtValue(count) : 1, LLVMGetAlignment(instruction));
        break;
    }
    /* To an access through null, the optimiser gives an alignment that no object has. */
    case LLVMLoad:
    case LLVMStore:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        check_alignment(validator, LLVMGetAlignment(instruction), UINT32_MAX);
        break;
    default: break;
    }
}

static void check_function(struct validator *validator, LLVMValueRef function)
{
    validator->owner = function;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        check_copied_argument(validator, function, i);
    FOR_EACH_INSTRUCTION (instruction, function)
        check_instruction(validator, instruction);
}

static void check_variable(struct validator *validator, LLVMValueRef variable)
{
    validator->owner = variable;
    check_value(validator, variable);
    check_value(validator, LLVMGetInitializer(variable));
    check_object(validator, LLVMGlobalGetValueType(variable), 1,
                 LLVMPreferredAlignmentOfGlobal(validator->layout, variable));
}

void validate_program(LLVMModuleRef module, const char *name)
{
    const char *layout = LLVMGetDataLayoutStr(module);
    if (strcmp(layout, PORTABLE_LAYOUT) != 0)
        fail("%s: the data layout is '%s', not '%s'; build it with pexe-cc", name, layout,
             PORTABLE_LAYOUT);
    if (!find_definition(module, ENTRY_NAME))
        fail("%s: not a linked program: it does not define %s; link it with pexe-cc", name,
             ENTRY_NAME);

    struct validator validator = {.input_name = name, .layout = LLVMGetModuleDataLayout(module)};
    FOR_EACH_VARIABLE (variable, module)
        if (!LLVMIsDeclaration(variable))
            check_variable(&validator, variable);
    FOR_EACH_FUNCTION (function, module)
        check_function(&validator, function);
    hmfree(validator.checked_aggregates);
}
