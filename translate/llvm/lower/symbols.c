/* Types, constants and attributes. */
#include "support/base/containers.h"
#include "support/llvm/mapping.h"
#include "translate/llvm/lower/lowering.h"

LLVMTypeRef lower_type(const struct lowering *unit, struct type type)
{
    LLVMTypeRef scalar = unit->scalars[type.scalar];
    return type.lanes ? LLVMVectorType(scalar, type.lanes) : scalar;
}

LLVMValueRef lower_integer(const struct lowering *unit, enum scalar scalar, uint64_t bits)
{
    unsigned width = get_scalar_bits(scalar);
    return LLVMConstInt(LLVMIntTypeInContext(unit->context, width),
                        bits << (64 - width) >> (64 - width), false);
}

LLVMAttributeRef make_attribute(const struct lowering *unit, const char *name, uint64_t value)
{
    return LLVMCreateEnumAttribute(unit->context, get_llvm_attribute_kind(name), value);
}

void add_function_attribute(const struct lowering *unit, LLVMValueRef function, const char *name)
{
    LLVMAddAttributeAtIndex(function, FUNCTION_ATTRIBUTE_INDEX, make_attribute(unit, name, 0));
}

LLVMValueRef lower_function(struct lowering *unit, uint32_t index)
{
    if (hmgeti(unit->functions, index) < 0) {
        struct symbol symbol = {.key = index, .value = declare_function(unit, index)};
        hmputs(unit->functions, symbol);
    }
    return hmget(unit->functions, index);
}

static LLVMValueRef lower_address(struct lowering *unit, struct operand address)
{
    if (address.kind == OPERAND_FUNCTION)
        return lower_function(unit, address.index);
    if (address.kind == OPERAND_LABEL) {
        const struct symbol *owner = hmgetp(unit->functions, address.index);
        uint32_t block = unit->module->functions[address.index].body.labels[address.addend];
        return LLVMBlockAddress(owner->value, owner->blocks[block]);
    }
    LLVMValueRef offset = lower_integer(unit, SCALAR_I32, (uint64_t)address.addend);
    return LLVMConstGEP2(unit->scalars[SCALAR_I8], lower_variable(unit, address.index), &offset, 1);
}

LLVMValueRef lower_constant(struct lowering *unit, struct operand operand, struct type type)
{
    LLVMTypeRef scalar = unit->scalars[type.scalar];
    if (operand.kind == OPERAND_UNDEFINED)
        return LLVMGetUndef(lower_type(unit, type));
    if (operand.kind != OPERAND_CONSTANT)
        return LLVMConstPointerCast(lower_address(unit, operand), scalar);

    LLVMValueRef bits = lower_integer(unit, type.scalar, (uint64_t)operand.addend);
    LLVMValueRef value = type.scalar == SCALAR_PTR ? LLVMConstIntToPtr(bits, scalar)
                                                   : LLVMConstBitCast(bits, scalar);
    if (!type.lanes)
        return value;
    LLVMValueRef *lanes = nullptr;
    while (arrlenu(lanes) < type.lanes)
        arrput(lanes, value);
    value = LLVMConstVector(lanes, type.lanes);
    arrfree(lanes);
    return value;
}
