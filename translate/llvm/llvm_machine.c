#include "translate/llvm/llvm_machine.h"

#include <ctype.h>
#include <llvm-c/Core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"

static void append_features(char **features, const char *prefix, const char *list)
{
    char *longer = format_string("%s%s%s", *features, prefix, list);
    free(*features);
    *features = longer;
}

/* LLVM-C cannot list CPUs or features. LLVM only prints a warning for one that it does not know. */
static bool is_known_to_llvm(const struct llvm_machine *machine)
{
    int saved = dup(STDERR_FILENO), warnings = memfd_create("warnings", MFD_CLOEXEC);
    if (warnings < 0)
        fail_with_errno("cannot check the CPU's name");
    dup2(warnings, STDERR_FILENO);
    LLVMDisposeTargetMachine(create_target_machine(machine));
    if (saved >= 0) {
        dup2(saved, STDERR_FILENO);
        close(saved);
    }
    bool has_warned = lseek(warnings, 0, SEEK_CUR) != 0;
    close(warnings);
    return !has_warned;
}

static const char *list_features(const struct machine *machine, const struct llvm_target *settings)
{
    const struct target *target = machine->target;
    char *features = format_string("%s", settings->default_features);
    /* The triple's architecture would give the baseline CPU optional features. */
    if (target->id == TARGET_armv7 && strcmp(machine->cpu_name, target->baseline_cpu) == 0)
        append_features(&features, ",", "-neon,-d32");
    append_features(&features, "", machine->feature_changes);
    for (const struct feature_description *row = target->features; machine->is_host && row->name;
         row++)
        append_features(
            &features, has_cpu_feature(machine, row->feature) != row->is_name_negated ? ",+" : ",-",
            row->name);
    if (target->id == TARGET_armv7)
        append_features(&features, ",",
                        has_cpu_feature(machine, CPU_ARM_VFP) ? "+vfp3d16"
                                                              : "-neon,-fpregs,+soft-float");
    if (target->id == TARGET_mipsel)
        append_features(&features, ",",
                        has_cpu_feature(machine, CPU_MIPS_FPU) ? "+fpxx,+nooddspreg"
                                                               : "+soft-float");
    if (may_run_on_cortex_a53(machine))
        append_features(&features, ",", "+fix-cortex-a53-835769");
    append_features(&features, ",", settings->forced_features);
    return features;
}

struct llvm_machine describe_machine_to_llvm(const struct machine *machine)
{
    const struct target *target = machine->target;
    struct llvm_machine result = {.target = target, .settings = &llvm_targets[target->id]};
    bool is_soft_float =
        result.settings->soft_float_triple && !has_cpu_feature(machine, CPU_ARM_VFP);
    result.triple = is_soft_float ? result.settings->soft_float_triple : result.settings->triple;
    /* LLVM does not know the MIPS cores, whose names start with a digit. */
    result.cpu =
        isdigit((unsigned char)*machine->cpu_name) ? target->baseline_cpu : machine->cpu_name;
    result.features = list_features(machine, result.settings);
    result.is_negation_arithmetic = has_cpu_feature(machine, CPU_MIPS_FPU);
    /* From a core's name, LLVM assumes every feature that its design allows, whatever this chip and
     * the kernel support. So the name serves only for tuning. */
    if (machine->is_host)
        result.tuning_cpu = LLVMGetHostCPUName();
    else if (!is_known_to_llvm(&result))
        fail("LLVM does not know the CPU or a feature in '%s%s' for the target %s",
             machine->cpu_name, machine->feature_changes, target->name);
    return result;
}

LLVMTargetMachineRef create_target_machine(const struct llvm_machine *machine)
{
    const char *triple = machine->triple;
    LLVMTargetRef llvm_target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &llvm_target, &message))
        fail("this LLVM cannot generate code for %s: %s", machine->target->name, message);
    return LLVMCreateTargetMachine(llvm_target, triple, machine->cpu, machine->features,
                                   machine->preserves_variables ? LLVMCodeGenLevelNone
                                                                : LLVMCodeGenLevelDefault,
                                   LLVMRelocStatic, LLVMCodeModelSmall);
}
