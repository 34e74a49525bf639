/* Types, declarations and constants. */
#include "abi/limits.h"
#include "finalize/freeze/freezer.h"
#include "support/base/containers.h"
#include "support/llvm/mapping.h"

uint8_t log2_of(unsigned alignment)
{
    return alignment ? (uint8_t)__builtin_ctz(alignment) : 0;
}

bool has_attribute(LLVMValueRef function_or_call, const char *name)
{
    unsigned kind = get_llvm_attribute_kind(name);
    return LLVMIsAFunction(function_or_call)
        ? LLVMGetEnumAttributeAtIndex(function_or_call, FUNCTION_ATTRIBUTE_INDEX, kind)
        : LLVMGetCallSiteEnumAttribute(function_or_call, FUNCTION_ATTRIBUTE_INDEX, kind);
}

static enum scalar scalar_of(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind: return SCALAR_VOID;
    case LLVMFloatTypeKind: return SCALAR_F32;
    case LLVMDoubleTypeKind: return SCALAR_F64;
    case LLVMPointerTypeKind: return LLVMGetPointerAddressSpace(type) ? SCALAR_COUNT : SCALAR_PTR;
    case LLVMIntegerTypeKind:
        for (enum scalar scalar = SCALAR_I1; scalar <= SCALAR_I64; scalar++)
            if (get_scalar_bits(scalar) == LLVMGetIntTypeWidth(type))
                return scalar;
        return SCALAR_COUNT;
    default: return SCALAR_COUNT;
    }
}

bool is_scalar_type(LLVMTypeRef type)
{
    return scalar_of(type) != SCALAR_COUNT;
}

struct type freeze_type(struct freezer *freezer, LLVMTypeRef type, LLVMValueRef user)
{
    unsigned lanes = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
    struct type frozen = {scalar_of(lanes ? LLVMGetElementType(type) : type), (uint16_t)lanes};
    if (lanes > MAX_LANES || !type_is_in(frozen, RESULTS))
        cannot_freeze(freezer, "type", user);
    if (lanes)
        freezer->module.features |= FEATURE_VECTORS;
    return frozen;
}

uint32_t signature_number(struct freezer *freezer, LLVMTypeRef type, LLVMValueRef user)
{
    ptrdiff_t known = hmgeti(freezer->signature_numbers, type);
    if (known >= 0)
        return (uint32_t)known;
    if (LLVMIsFunctionVarArg(type))
        cannot_freeze(freezer, "variadic function", user);

    struct signature signature = {.result = freeze_type(freezer, LLVMGetReturnType(type), user)};
    unsigned count = LLVMCountParamTypes(type);
    LLVMTypeRef *parameters = allocate(count, sizeof(LLVMTypeRef));
    LLVMGetParamTypes(type, parameters);
    for (unsigned i = 0; i < count; i++)
        arrput(signature.parameters, freeze_type(freezer, parameters[i], user));
    free(parameters);

    uint32_t number = (uint32_t)arrlenu(freezer->module.signatures);
    arrput(freezer->module.signatures, signature);
    hmput(freezer->signature_numbers, type, number);
    return number;
}

uint32_t function_number(struct freezer *freezer, LLVMValueRef function)
{
    ptrdiff_t known = hmgeti(freezer->function_numbers, function);
    if (known >= 0)
        return (uint32_t)known;
    if (LLVMIsDeclaration(function))
        cannot_freeze(freezer, "undefined function", function);

    struct function frozen = {
        .signature = signature_number(freezer, LLVMGlobalGetValueType(function), function)};
    for (size_t i = 0; i < LLVM_ATTRIBUTE_COUNT; i++)
        if (has_attribute(function, llvm_attributes[i].name))
            frozen.flags |= llvm_attributes[i].flag;
    if (freezer->can_unwind && !has_attribute(function, "nounwind")) {
        frozen.flags |= FUNCTION_MAY_UNWIND;
        freezer->module.features |= FEATURE_UNWINDING;
    }
    for (unsigned i = 1; i <= LLVMCountParams(function); i++) {
        if (LLVMGetEnumAttributeAtIndex(function, i, get_llvm_attribute_kind("byval")))
            cannot_freeze(freezer, "function with a byval parameter", function);
        bool no_alias =
            LLVMGetEnumAttributeAtIndex(function, i, get_llvm_attribute_kind("noalias"));
        arrput(frozen.parameter_hints, no_alias ? PARAMETER_NO_ALIAS : 0);
    }

    uint32_t number = (uint32_t)arrlenu(freezer->functions);
    arrput(freezer->module.functions, frozen);
    arrput(freezer->functions,
           ((struct source_function){.function = function, .order = order_blocks(function)}));
    hmput(freezer->function_numbers, function, number);
    return number;
}

static uint32_t variable_number(struct freezer *freezer, LLVMValueRef variable)
{
    uint32_t next = (uint32_t)hmlenu(freezer->variable_numbers);
    if (hmgeti(freezer->variable_numbers, variable) < 0)
        hmput(freezer->variable_numbers, variable, next);
    return hmget(freezer->variable_numbers, variable);
}

struct operand freeze_label(struct freezer *freezer, LLVMBasicBlockRef block)
{
    uint32_t number = function_number(freezer, LLVMGetBasicBlockParent(block));
    struct source_function *source = &freezer->functions[number];
    struct function *function = &freezer->module.functions[number];
    ptrdiff_t position = block_number(&source->order, block);
    if (position < 0) /* Nothing can jump there; it only has to differ from null. */
        return (struct operand){.kind = OPERAND_CONSTANT, .addend = 1};

    LLVMValueRef key = LLVMBasicBlockAsValue(block);
    if (hmgeti(source->labels, key) < 0) {
        hmput(source->labels, key, function->label_count);
        arrput(function->body.labels, (uint32_t)position);
        function->label_count++;
        function->flags |= FUNCTION_USES_LABELS;
        freezer->module.features |= FEATURE_LABELS;
    }
    return (struct operand){OPERAND_LABEL, number, hmget(source->labels, key)};
}

static struct operand freeze_expression(struct freezer *freezer, LLVMValueRef expression)
{
    LLVMOpcode opcode = LLVMGetConstOpcode(expression);
    struct operand base = freeze_constant(freezer, LLVMGetOperand(expression, 0));
    if ((opcode == LLVMPtrToInt || opcode == LLVMIntToPtr)
        && LLVMSizeOfTypeInBits(freezer->layout, LLVMTypeOf(expression)) == 32
        && LLVMSizeOfTypeInBits(freezer->layout, LLVMTypeOf(LLVMGetOperand(expression, 0))) == 32)
        return base;
    if (opcode != LLVMGetElementPtr || LLVMGetNumOperands(expression) != 2
        || !LLVMIsAConstantInt(LLVMGetOperand(expression, 1))
        || (base.kind != OPERAND_VARIABLE && base.kind != OPERAND_CONSTANT))
        cannot_freeze(freezer, "constant expression", expression);
    uint64_t offset = (uint64_t)LLVMConstIntGetSExtValue(LLVMGetOperand(expression, 1))
        * LLVMABISizeOfType(freezer->layout, LLVMGetGEPSourceElementType(expression));
    base.addend = sign_extend((uint64_t)base.addend + offset, SCALAR_PTR);
    return base;
}

bool is_mixed_vector(LLVMValueRef value)
{
    if (!LLVMIsAConstantVector(value) && !LLVMIsAConstantDataVector(value))
        return false;
    LLVMValueRef first = LLVMGetAggregateElement(value, 0);
    for (unsigned i = 1; i < LLVMGetVectorSize(LLVMTypeOf(value)); i++)
        if (LLVMGetAggregateElement(value, i) != first)
            return true;
    return LLVMIsAConstantExpr(first);
}

static struct operand freeze_number(struct freezer *freezer, LLVMValueRef number)
{
    enum scalar scalar = freeze_type(freezer, LLVMTypeOf(number), number).scalar;
    LLVMTypeRef integer =
        LLVMIntTypeInContext(LLVMGetTypeContext(LLVMTypeOf(number)), get_scalar_bits(scalar));
    return (struct operand){.kind = OPERAND_CONSTANT,
                            .addend = LLVMConstIntGetSExtValue(LLVMConstBitCast(number, integer))};
}

struct operand freeze_constant(struct freezer *freezer, LLVMValueRef constant)
{
    if (LLVMIsUndef(constant))
        return (struct operand){.kind = OPERAND_UNDEFINED};
    if (LLVMIsNull(constant))
        return (struct operand){.kind = OPERAND_CONSTANT};
    if (LLVMIsAConstantExpr(constant))
        return freeze_expression(freezer, constant);
    if (LLVMGetTypeKind(LLVMTypeOf(constant)) == LLVMVectorTypeKind)
        return freeze_constant(freezer, LLVMGetAggregateElement(constant, 0));
    if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant))
        return freeze_number(freezer, constant);
    if (LLVMIsAGlobalVariable(constant))
        return (struct operand){OPERAND_VARIABLE, variable_number(freezer, constant), 0};
    if (LLVMIsABlockAddress(constant))
        return freeze_label(freezer, LLVMGetBlockAddressBasicBlock(constant));
    if (!LLVMIsAFunction(constant))
        cannot_freeze(freezer, "constant", constant);
    uint32_t number = function_number(freezer, constant);
    freezer->module.functions[number].flags |= FUNCTION_ADDRESS_TAKEN;
    if (LLVMGetAlignment(constant) > MIN_FUNCTION_ALIGNMENT)
        freezer->module.functions[number].alignment_log2 = log2_of(LLVMGetAlignment(constant));
    return (struct operand){OPERAND_FUNCTION, number, 0};
}
