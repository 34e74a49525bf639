/* The target and CPU to translate for. */
#pragma once

#include "translate/target/target.h"

enum { MAX_CPU_NAME_SIZE = 32 };

struct machine {
    const struct target *target;
    cpu_feature_set features;
    const char *runtime; /* The name of a runtime variant. */
    bool is_host;        /* If so, `features` were detected, and `cpu_name` is the baseline's. */
    char cpu_name[MAX_CPU_NAME_SIZE];
    const char *feature_changes; /* What follows the name in --cpu, such as ",+avx,-bmi". */
};

/* Fails if there is no such target. */
const struct target *find_target(const char *name);
/* Takes the arguments of --target and --cpu. With both null, the result describes the host. Fails
 * for a CPU or feature whose code cannot run on the target. */
struct machine select_machine(const char *target_name, const char *cpu);

static inline bool has_cpu_feature(const struct machine *machine, enum cpu_feature feature)
{
    return machine->features >> feature & 1;
}

/* Code for any ARMv8.0 core may run on a Cortex-A53, in a big.LITTLE system for one. It must avoid
 * erratum 835769, which is the back end's task, and 843419, which is the linker's. */
static inline bool may_run_on_cortex_a53(const struct machine *machine)
{
    return machine->target->id == TARGET_aarch64 && !has_cpu_feature(machine, CPU_AARCH64_LSE);
}
