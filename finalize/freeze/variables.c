/* Variables, as bytes and relocations. */
#include "abi/limits.h"
#include "finalize/freeze/freezer.h"
#include "support/base/containers.h"

static void write_bytes(struct variable *variable, size_t offset, const uint8_t *bytes,
                        size_t count)
{
    while (count && !bytes[count - 1])
        count--;
    if (!count)
        return;
    size_t gap = offset - arrlenu(variable->bytes);
    uint8_t *added = arraddnptr(variable->bytes, gap + count);
    memset(added, 0, gap);
    memcpy(added + gap, bytes, count);
}

static void put_address(struct freezer *freezer, struct variable *variable, size_t offset,
                        LLVMValueRef address)
{
    struct operand target = freeze_constant(freezer, address);
    if (target.kind == OPERAND_CONSTANT) {
        uint32_t word = (uint32_t)target.addend;
        const uint8_t bytes[] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16),
                                 (uint8_t)(word >> 24)};
        write_bytes(variable, offset, bytes, sizeof bytes);
    } else if (target.kind != OPERAND_UNDEFINED) {
        arrput(variable->relocations, ((struct relocation){(uint32_t)offset, target}));
    }
}

static void put_constant(struct freezer *freezer, struct variable *variable, size_t offset,
                         LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    if (LLVMIsAConstantStruct(constant)) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            put_constant(freezer, variable, offset + LLVMOffsetOfElement(freezer->layout, type, i),
                         LLVMGetAggregateElement(constant, i));
    } else if (LLVMIsAConstantDataArray(constant) && LLVMIsConstantString(constant)) {
        size_t count;
        const char *bytes = LLVMGetAsString(constant, &count);
        write_bytes(variable, offset, (const uint8_t *)bytes, count);
    } else if (type_is_in(freeze_type(freezer, type, constant), HAS_PTR | HAS_I32 | AS_SCALAR)) {
        put_address(freezer, variable, offset, constant);
    } else {
        cannot_freeze(freezer, "initialiser", constant);
    }
}

void freeze_variable(struct freezer *freezer, uint32_t number)
{
    LLVMValueRef global = freezer->current = freezer->variable_numbers[number].key;
    if (LLVMIsDeclaration(global))
        cannot_freeze(freezer, "undefined variable", global);
    if (LLVMIsThreadLocal(global))
        cannot_freeze(freezer, "thread-local variable", global);
    unsigned long long size = LLVMABISizeOfType(freezer->layout, LLVMGlobalGetValueType(global));
    if (size > MAX_STATIC_DATA)
        cannot_freeze(freezer, "variable, which is too large", global);

    unsigned alignment = LLVMGetAlignment(global);
    if (!alignment)
        alignment = LLVMPreferredAlignmentOfGlobal(freezer->layout, global);
    struct variable variable = {
        .size = (uint32_t)size,
        .alignment_log2 = log2_of(alignment),
        .is_constant = LLVMIsGlobalConstant(global),
    };
    put_constant(freezer, &variable, 0, LLVMGetInitializer(global));
    arrput(freezer->module.variables, variable);
}
