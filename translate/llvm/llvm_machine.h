/* A machine in LLVM's terms, and the choices that apply to all units. */
#pragma once

#include <llvm-c/TargetMachine.h>

#include "support/llvm/debug_file.h"
#include "translate/common/backend.h"
#include "translate/llvm/targets.h"

struct llvm_machine {
    const struct target *target;
    const struct llvm_target *settings;
    const char *triple, *cpu, *features;
    const char *tuning_cpu;      /* May be null. */
    bool preserves_variables;    /* A debug translation at -O0 is not optimized, so no variable is
                                    lost. */
    bool is_negation_arithmetic; /* See passes/expand_sign_operations.c. */
    const bool *is_builtin_function; /* As in struct translation. */
    /* Null except in a debug translation, whose only unit is the whole program. */
    const struct debug_file *debug_file;
};

/* LLVM must have been initialized. */
struct llvm_machine describe_machine_to_llvm(const struct machine *machine);
/* For one thread's use. */
LLVMTargetMachineRef create_target_machine(const struct llvm_machine *machine);

static inline bool is_llvm_function(const struct llvm_machine *machine, uint32_t function)
{
    return !machine->is_builtin_function || !machine->is_builtin_function[function];
}
