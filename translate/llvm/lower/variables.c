/* Variables and their initializers. */
#include "support/base/containers.h"
#include "translate/common/symbol_names.h"
#include "translate/llvm/lower/lowering.h"

/* A variable's initializer is a packed struct of runs of bytes and addresses. */
static void add_bytes(const struct lowering *unit, const struct variable *variable, uint32_t start,
                      uint32_t end, LLVMValueRef **fields)
{
    uint32_t stored = (uint32_t)arrlenu(variable->bytes);
    uint32_t middle = stored < start ? start : stored < end ? stored : end;
    if (middle > start)
        arrput(*fields,
               LLVMConstStringInContext2(unit->context, (const char *)variable->bytes + start,
                                         middle - start, true));
    if (end > middle)
        arrput(*fields, LLVMConstNull(LLVMArrayType2(unit->scalars[SCALAR_I8], end - middle)));
}

static LLVMValueRef lower_initializer(struct lowering *unit, const struct variable *variable,
                                      bool with_addresses)
{
    LLVMValueRef *fields = nullptr;
    uint32_t offset = 0;
    for (size_t i = 0; i < arrlenu(variable->relocations); i++) {
        const struct relocation *relocation = &variable->relocations[i];
        add_bytes(unit, variable, offset, relocation->offset, &fields);
        struct operand target =
            with_addresses ? relocation->target : (struct operand){.kind = OPERAND_UNDEFINED};
        LLVMValueRef address = lower_constant(unit, target, make_scalar_type(SCALAR_I32));
        arrput(fields, address);
        offset = relocation->offset + 4;
    }
    add_bytes(unit, variable, offset, variable->size, &fields);
    LLVMValueRef combined =
        LLVMConstStructInContext(unit->context, fields, (unsigned)arrlenu(fields), true);
    arrfree(fields);
    return combined;
}

static LLVMValueRef add_variable(struct lowering *unit, uint32_t index, LLVMValueRef initializer)
{
    const struct variable *variable = &unit->module->variables[index];
    struct symbol_name name = get_symbol_name(SYMBOL_VARIABLE, index);
    LLVMValueRef global =
        LLVMAddGlobal(unit->output,
                      initializer ? LLVMTypeOf(initializer)
                                  : LLVMArrayType2(unit->scalars[SCALAR_I8], variable->size),
                      name.string);
    if (initializer)
        LLVMSetInitializer(global, initializer);
    LLVMSetGlobalConstant(global, variable->is_constant);
    LLVMSetAlignment(global, 1U << variable->alignment_log2);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
    hmputs(unit->variables, ((struct symbol){.key = index, .value = global}));
    return global;
}

LLVMValueRef lower_variable(struct lowering *unit, uint32_t index)
{
    enum { MAX_VISIBLE_CONSTANT_SIZE = 512 };
    if (hmgeti(unit->variables, index) >= 0)
        return hmget(unit->variables, index);
    const struct variable *variable = &unit->module->variables[index];
    if (!variable->is_constant || variable->relocations
        || variable->size > MAX_VISIBLE_CONSTANT_SIZE)
        return add_variable(unit, index, nullptr);
    /* Another unit defines it. Seeing its bytes lets an unrolled loop fold its loads. */
    LLVMValueRef global = add_variable(unit, index, lower_initializer(unit, variable, false));
    LLVMSetLinkage(global, LLVMAvailableExternallyLinkage);
    return global;
}

/* Relocations are added in a second pass, since they may refer to any of the variables. */
void define_variables(struct lowering *unit, const uint32_t *indices)
{
    const struct variable *variables = unit->module->variables;
    for (size_t i = 0; i < arrlenu(indices); i++)
        add_variable(unit, indices[i], lower_initializer(unit, &variables[indices[i]], false));
    for (size_t i = 0; i < arrlenu(indices); i++)
        if (variables[indices[i]].relocations) {
            LLVMValueRef initializer = lower_initializer(unit, &variables[indices[i]], true);
            LLVMSetInitializer(lower_variable(unit, indices[i]), initializer);
        }
}
