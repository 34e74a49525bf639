#include "translate/target/machine.h"

#include <ctype.h>
#include <string.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"
#include "translate/target/host.h"

const struct target *find_target(const char *name)
{
    static const struct target *const targets[] = {
#define TARGET(name) &target_##name,
#include "translate/target/targets.def"
#undef TARGET
    };
    static const char names[] =
#define TARGET(name) ", " #name
#include "translate/target/targets.def"
#undef TARGET
        ;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(name, targets[i]->name) == 0)
            return targets[i];
    fail("unknown target '%s'; the targets are %s", name, &names[strlen(", ")]);
}

/* An empty name is the baseline's. */
static void select_cpu(struct machine *machine, const char *name, size_t length)
{
    const struct target *target = machine->target;
    if (!length) {
        name = target->baseline_cpu;
        length = strlen(name);
    }
    snprintf(machine->cpu_name, sizeof machine->cpu_name, "%.*s", (int)length, name);
    for (char *letter = machine->cpu_name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    const struct cpu_family *family = target->cpus;
    while (family->names && !matches_any(machine->cpu_name, family->names))
        family++;
    if (!family->names)
        fail("CPU '%.*s' is unknown, or cannot run code for the target %s", (int)length, name,
             target->name);
    machine->features = family->features;
}

/* Enabling a feature enables its prerequisites, and disabling one disables its dependents. */
static void set_feature(struct machine *machine, const struct feature_description *row,
                        bool is_enabled)
{
    const struct feature_description *first = machine->target->features;
    if (is_enabled) {
        machine->features |= UINT64_C(1) << row->feature;
        for (ptrdiff_t i = row - first; i >= 0; i--)
            if (has_cpu_feature(machine, first[i].feature))
                machine->features |= first[i].prerequisites;
    } else {
        machine->features &= ~(UINT64_C(1) << row->feature);
        for (; row->name; row++)
            if (row->prerequisites & ~machine->features)
                machine->features &= ~(UINT64_C(1) << row->feature);
    }
}

/* `change` is +NAME or -NAME. */
static void apply_feature_change(struct machine *machine, const char *change)
{
    const struct target *target = machine->target;
    if (*change != '+' && *change != '-')
        fail("feature '%s' in --cpu must start with + or -", change);
    const struct feature_description *row = target->features;
    while (row->name && strcmp(row->name, change + 1) != 0)
        row++;
    if (row->name)
        set_feature(machine, row, (*change == '+') != row->is_name_negated);
    else if (!matches_any(change, target->other_features))
        fail("feature '%s' is unknown, or incompatible with the target %s", change, target->name);
}

/* Each target has a variant that needs no feature. */
static const char *select_runtime(const struct machine *machine)
{
    const struct runtime_variant *runtime = machine->target->runtimes;
    while (runtime->features & ~machine->features)
        runtime++;
    return runtime->name;
}

struct machine select_machine(const char *target_name, const char *cpu)
{
    struct machine machine = {.target = target_name ? find_target(target_name) : get_host_target(),
                              .is_host = !target_name && !cpu};
    cpu = cpu ? cpu : "";
    size_t name_length = strcspn(cpu, ",");
    select_cpu(&machine, cpu, name_length);
    if (machine.is_host)
        machine.features = detect_host_features();

    machine.feature_changes = cpu + name_length;
    char *changes = format_string("%s", machine.feature_changes), *rest = changes;
    for (const char *change; (change = strsep(&rest, ","));)
        if (*change)
            apply_feature_change(&machine, change);
    free(changes);
    machine.runtime = select_runtime(&machine);
    return machine;
}
