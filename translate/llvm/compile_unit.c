#include "translate/llvm/compile_unit.h"

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/llvm/helpers.h"
#include "translate/llvm/elf64.h"
#include "translate/llvm/lower/lower.h"
#include "translate/llvm/passes/passes.h"
#include "translate/llvm/rewrite.h"

/* The target's layout, but with 32-bit pointers. */
static void set_narrow_layout(LLVMModuleRef module, LLVMTargetMachineRef target_machine)
{
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(target_machine);
    char *native = LLVMCopyStringRepOfTargetData(layout);
    char *narrow = format_string("%s%s", native, LLVMPointerSize(layout) == 4 ? "" : "-p:32:32");
    LLVMSetDataLayout(module, narrow);
    free(narrow);
    LLVMDisposeMessage(native);
    LLVMDisposeTargetData(layout);
}

static struct bytes generate_linkable_object(LLVMModuleRef module,
                                             const struct llvm_target *settings,
                                             LLVMTargetMachineRef target_machine,
                                             char ***spilling_functions)
{
    struct bytes object = settings->encode_probe
        ? generate_with_frame_probes(module, target_machine, settings->encode_probe,
                                     spilling_functions)
        : generate_object(module, target_machine);
    if (settings->pointers != POINTERS_NARROW_OBJECTS)
        return object;
    struct bytes converted = convert_to_elf64(object);
    free(object.data);
    return converted;
}

/* A function with a large alignment gets its own section, so that the padding is a hole in the
 * executable and not part of the object, and so that the linker can put veneers on both sides. */
static void separate_aligned_functions(LLVMModuleRef module, const struct target *target)
{
    FOR_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function) || LLVMGetAlignment(function) <= target->max_page_size)
            continue;
        char *section = format_string(".text.%s", get_value_name(function));
        LLVMSetSection(function, section);
        free(section);
    }
}

static void set_tuning_cpu(LLVMModuleRef module, const char *cpu)
{
    FOR_EACH_FUNCTION (function, module)
        if (!LLVMGetIntrinsicID(function))
            LLVMAddTargetDependentFunctionAttr(function, "tune-cpu", cpu);
}

/* See generate_with_frame_probes for `spilling_functions` and an `object` without data. */
static bool try_compile_unit(struct module_reader *reader, const struct unit *unit,
                             const struct llvm_machine *machine, char ***spilling_functions,
                             struct bytes *object, struct validation_error *error)
{
    for (size_t i = 0; i < arrlenu(unit->groups); i++)
        if (!read_group(reader, unit->groups[i], error))
            return false;

    LLVMContextRef context = LLVMContextCreate();
    /* It must not outlive the context: it may keep the last debug location that it saw. */
    LLVMTargetMachineRef target_machine = create_target_machine(machine);
    LLVMContextSetDiscardValueNames(context, true);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMSetTarget(module, machine->triple);
    set_narrow_layout(module, target_machine);
    lower_unit(module, &reader->module, unit, machine);
    for (size_t i = 0; i < arrlenu(unit->groups); i++)
        release_group(reader, unit->groups[i]);

    separate_aligned_functions(module, machine->target);
    if (machine->tuning_cpu)
        set_tuning_cpu(module, machine->tuning_cpu);
    if (!machine->preserves_variables)
        optimize_for_cpu(module, target_machine);
    materialize_addresses(module);
    if (machine->target->vectors_flush_subnormals)
        split_float_vectors(module);
    if (machine->is_negation_arithmetic)
        expand_sign_operations(module);
    if (machine->settings->has_nan_quieting_extrema)
        preserve_comparisons(module);
    if (machine->settings->pointers == POINTERS_WIDENED) {
        widen_pointers(module, target_machine);
        if (!machine->preserves_variables)
            run_llvm_passes(module, target_machine, "function(early-cse)");
    }
    *object =
        generate_linkable_object(module, machine->settings, target_machine, spilling_functions);
    LLVMDisposeTargetMachine(target_machine);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
    return true;
}

bool compile_llvm_unit(struct module_reader *reader, const struct unit *unit,
                       const struct llvm_machine *machine, struct bytes *object,
                       struct validation_error *error)
{
    char **spilling_functions = nullptr;
    bool is_valid;
    do
        is_valid = try_compile_unit(reader, unit, machine, &spilling_functions, object, error);
    while (is_valid && !object->data);
    for (size_t i = 0; i < arrlenu(spilling_functions); i++)
        free(spilling_functions[i]);
    arrfree(spilling_functions);
    return is_valid;
}
