/* Little-endian MIPS32r2 Linux, o32. Many routers have no FPU; the kernel emulates one, but calls
 * to soft-float routines are many times faster. Release 6 encodes instructions differently, and
 * cannot run the runtime. */
#include <elf.h>

#include "translate/target/target.h"

static const struct cpu_family cpus[] = {
    {"mips32r2 mips32r3 mips32r5 p5600 24kf 74kf", CPU_BIT(MIPS_FPU)},
    {"24kc 34kc 74kc 1004kc", 0},
    {},
};

static const struct feature_description features[] = {
    {CPU_MIPS_FPU, "soft-float", CPUINFO_FPU, .is_name_negated = true},
    {},
};

static const struct runtime_variant runtimes[] = {
    {"mipsel", CPU_BIT(MIPS_FPU)},
    {"mipsel-soft", 0},
    {},
};

const struct target target_mipsel = {
    .id = TARGET_mipsel,
    .name = "mipsel",
    .elf_machine = EM_MIPS,
    .word_size = 4,
    .max_page_size = 64 * 1024,
    .image_base = 0x10000,
    .frames = {.stack_pointer = 29, .return_address = 31},
    .baseline_cpu = "mips32r2",
    .cpus = cpus,
    .features = features,
    .other_features = "+fpxx +nooddspreg +noabicalls ?dsp ?dspr2 ?eva ?mt ?nomadd4 ?long-calls "
                      "?strict-align ?use-indirect-jump-hazard",
    .runtimes = runtimes,
};
