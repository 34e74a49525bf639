#include "support/base/containers.h"
#include "translate/llvm/lower/lowering.h"

static void find_scalar_types(struct lowering *unit)
{
    for (int scalar = SCALAR_I1; scalar <= SCALAR_I64; scalar++)
        unit->scalars[scalar] =
            LLVMIntTypeInContext(unit->context, get_scalar_bits((enum scalar)scalar));
    unit->scalars[SCALAR_VOID] = LLVMVoidTypeInContext(unit->context);
    unit->scalars[SCALAR_F32] = LLVMFloatTypeInContext(unit->context);
    unit->scalars[SCALAR_F64] = LLVMDoubleTypeInContext(unit->context);
    unit->scalars[SCALAR_PTR] = LLVMPointerTypeInContext(unit->context, 0);
}

/* Before any body, since one function may use another's labels. */
static void create_blocks(struct lowering *unit, uint32_t index)
{
    LLVMValueRef function = lower_function(unit, index);
    LLVMBasicBlockRef *blocks = nullptr;
    for (uint32_t i = 0; i < unit->module->functions[index].body.block_count; i++)
        arrput(blocks, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    hmgetp(unit->functions, index)->blocks = blocks;
}

void lower_unit(LLVMModuleRef output, const struct module *module, const struct unit *unit,
                const struct llvm_machine *machine)
{
    LLVMContextRef context = LLVMGetModuleContext(output);
    struct lowering lowering = {.module = module,
                                .machine = machine,
                                .context = context,
                                .output = output,
                                .builder = LLVMCreateBuilderInContext(context),
                                .debug_builder = LLVMCreateDIBuilder(output)};
    find_scalar_types(&lowering);

    for (size_t i = 0; i < arrlenu(unit->groups); i++) {
        struct group group = module->groups[unit->groups[i]];
        for (uint32_t j = 0; j < group.function_count; j++)
            if (is_llvm_function(machine, group.first_function + j))
                create_blocks(&lowering, group.first_function + j);
    }
    size_t defined_count = hmlenu(lowering.functions);
    define_variables(&lowering, unit->variables);
    if (machine->debug_file)
        begin_debug_info(&lowering, machine->debug_file);
    else if (defined_count)
        begin_address_map(&lowering);
    for (size_t i = 0; i < defined_count; i++)
        lower_body(&lowering, lowering.functions[i].key, lowering.functions[i].blocks);
    if (machine->debug_file)
        finish_debug_info(&lowering);
    else if (defined_count)
        LLVMDIBuilderFinalize(lowering.debug_builder);
    LLVMDisposeDIBuilder(lowering.debug_builder);

    for (size_t i = 0; i < defined_count; i++)
        arrfree(lowering.functions[i].blocks);
    hmfree(lowering.functions);
    hmfree(lowering.variables);
    LLVMDisposeBuilder(lowering.builder);
}
