/* ARMv7-A Linux. Without VFP it uses the soft-float ABI. NEON is optional, even within one core
 * design, and it flushes subnormal numbers to zero where VFP does not. The bit positions are those
 * of the kernel's asm/hwcap.h. */
#include <elf.h>

#include "translate/target/target.h"

#define ARM(feature) CPU_BIT(ARM_##feature)
#define CORTEX_A5 (ARM(VFP) | ARM(VFP4) | ARM(D32))
#define CORTEX_A7 (CORTEX_A5 | ARM(THUMB_DIVISION) | ARM(DIVISION))

static const struct cpu_family cpus[] = {
    {"generic", ARM(VFP)},
    {"cortex-a8 cortex-a9", ARM(VFP) | ARM(D32)},
    {"cortex-a5", CORTEX_A5},
    {"cortex-a7 cortex-a12 cortex-a15 cortex-a17 krait swift", CORTEX_A7},
    {"cortex-a32 cortex-a35 cortex-a510 cortex-a53 cortex-a55 cortex-a57 cortex-a710 cortex-a72 "
     "cortex-a73 cortex-a75 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae cortex-a78c "
     "cortex-x1 cortex-x1c cyclone exynos-m3 exynos-m4 exynos-m5 kryo neoverse-n1 neoverse-n2 "
     "neoverse-v1",
     CORTEX_A7 | ARM(NEON)},
    {},
};

static const struct feature_description features[] = {
    CPU_FEATURE(ARM_VFP, "vfp3d16", AUXV_HWCAP, 13, 0),
    CPU_FEATURE(ARM_VFP4, "vfp4d16", AUXV_HWCAP, 16, ARM(VFP)),
    CPU_FEATURE(ARM_D32, "d32", AUXV_HWCAP, 19, ARM(VFP)),
    CPU_FEATURE(ARM_NEON, "neon", AUXV_HWCAP, 12, ARM(D32)),
    CPU_FEATURE(ARM_THUMB_DIVISION, "hwdiv", AUXV_HWCAP, 18, 0),
    CPU_FEATURE(ARM_DIVISION, "hwdiv-arm", AUXV_HWCAP, 17, 0),
    {},
};

static const struct runtime_variant runtimes[] = {{"armv7", ARM(VFP)}, {"armv7-soft", 0}, {}};

const struct target target_armv7 = {
    .id = TARGET_armv7,
    .name = "armv7",
    .elf_machine = EM_ARM,
    .word_size = 4,
    .max_page_size = 64 * 1024,
    .image_base = 0x10000,
    .frames = {.stack_pointer = 13, .return_address = 14},
    .vectors_flush_subnormals = true,
    .baseline_cpu = "generic",
    .cpus = cpus,
    .features = features,
    .other_features = "+vfp[234] +fp-armv8 +fp-armv8d16 ?acquire-release ?aes ?bf16 ?crc ?crypto "
                      "?dotprod ?fp16 ?fp16fml ?fullfp16 ?i8mm ?mp ?sha2 ?strict-align ?long-calls "
                      "?no-movt -neonfp -thumb-mode -soft-float ?avoid-* ?fuse-* ?harden-sls-* "
                      "?slow* ?vmlx-*",
    .runtimes = runtimes,
};
