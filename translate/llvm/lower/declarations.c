/* Function declarations and their attributes. */
#include "support/base/containers.h"
#include "support/llvm/mapping.h"
#include "translate/common/symbol_names.h"
#include "translate/llvm/lower/lowering.h"

static void add_attributes(const struct lowering *unit, LLVMValueRef output,
                           const struct function *function, const unsigned *parameter_indices)
{
    add_function_attribute(unit, output, "nounwind");
    enum function_flag flags = function->flags;
    if (may_set_unwind_flag(unit->module, function))
        flags &= ~FUNCTION_NO_RETURN; /* Unwinding is a return here. */
    for (size_t i = 0; i < LLVM_ATTRIBUTE_COUNT; i++)
        if (flags & llvm_attributes[i].flag)
            add_function_attribute(unit, output, llvm_attributes[i].name);
    for (unsigned i = 0; i < arrlenu(function->parameter_hints); i++)
        if (function->parameter_hints[i] & PARAMETER_NO_ALIAS)
            LLVMAddAttributeAtIndex(output, parameter_indices[i] + 1,
                                    make_attribute(unit, "noalias", 0));
    /* Programs keep tags in the low bits of an address, as C++ does for member functions. */
    unsigned alignment = 1U << function->alignment_log2;
    if (flags & FUNCTION_ADDRESS_TAKEN)
        LLVMSetAlignment(output,
                         alignment > MIN_FUNCTION_ALIGNMENT ? alignment : MIN_FUNCTION_ALIGNMENT);
    /* A large frame must not step over the stack's guard. */
    if (!unit->machine->settings->encode_probe)
        LLVMAddTargetDependentFunctionAttr(output, "probe-stack", "inline-asm");
}

LLVMValueRef declare_function(struct lowering *unit, uint32_t index)
{
    const struct module *module = unit->module;
    const struct function *function = &module->functions[index];
    const struct signature *signature = get_signature(module, function);
    unsigned *parameter_indices = nullptr;
    LLVMTypeRef *parameters = lower_parameter_types(unit, signature, &parameter_indices);
    LLVMTypeRef result =
        lower_result_type(unit, signature->result, returns_unwind_flag(module, function));
    LLVMTypeRef type = LLVMFunctionType(result, parameters, (unsigned)arrlenu(parameters), false);
    arrfree(parameters);

    LLVMValueRef output =
        LLVMAddFunction(unit->output, get_symbol_name(SYMBOL_FUNCTION, index).string, type);
    LLVMSetVisibility(output, LLVMHiddenVisibility);
    add_attributes(unit, output, function, parameter_indices);
    arrfree(parameter_indices);
    /* A guaranteed tail call needs one convention on both sides. The built-in back end and
     * debuggers know only C's. */
    if (index && !(function->flags & FUNCTION_ADDRESS_TAKEN)
        && !(module->features & FEATURE_TAIL_CALLS) && !unit->machine->is_builtin_function
        && !unit->machine->debug_file)
        LLVMSetFunctionCallConv(output, LLVMFastCallConv);
    return output;
}
