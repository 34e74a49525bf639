/* AArch64 Linux. Division by zero yields 0 there, and pages have 4, 16 or 64 KiB. The bit positions
 * are those of the kernel's asm/hwcap.h. */
#include <elf.h>

#include "translate/target/target.h"

#define ARMV8_1 (CPU_BIT(AARCH64_CRC) | CPU_BIT(AARCH64_LSE))

/* These omit the features that only LLVM uses, since it has its own table. */
static const struct cpu_family cpus[] = {
    {"generic apple-a7 apple-a8 apple-a9 cyclone", 0},
    {"apple-a10 cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 exynos-m3 falkor "
     "kryo thunderx thunderxt81 thunderxt83 thunderxt88",
     CPU_BIT(AARCH64_CRC)},
    {"a64fx apple-a11 apple-a12 carmel thunderx2t99 thunderx3t110", ARMV8_1},
    {"ampere1 ampere1a ampere1b ampere1c apple-a13 apple-a14 apple-a15 apple-a16 apple-a17 "
     "apple-a18 apple-m1 apple-m2 apple-m3 apple-m4 apple-m5 c1-nano c1-premium c1-pro c1-ultra "
     "cobalt-100 cortex-a320 cortex-a510 cortex-a520 cortex-a520ae cortex-a55 cortex-a65 "
     "cortex-a65ae cortex-a710 cortex-a715 cortex-a720 cortex-a720ae cortex-a725 cortex-a75 "
     "cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae cortex-a78c cortex-r82 "
     "cortex-r82ae cortex-x1 cortex-x1c cortex-x2 cortex-x3 cortex-x4 cortex-x925 exynos-m4 "
     "exynos-m5 fujitsu-monaka gb10 grace neoverse-512tvb neoverse-e1 neoverse-n1 neoverse-n2 "
     "neoverse-n3 neoverse-v1 neoverse-v2 neoverse-v3 neoverse-v3ae olympus oryon-1 saphira tsv110",
     ARMV8_1 | CPU_BIT(AARCH64_DOT_PRODUCT)},
    {},
};

static const struct feature_description features[] = {
    CPU_FEATURE(AARCH64_CRC, "crc", AUXV_HWCAP, 7, 0),
    CPU_FEATURE(AARCH64_LSE, "lse", AUXV_HWCAP, 8, 0),
    CPU_FEATURE(AARCH64_FP16, "fullfp16", AUXV_HWCAP, 10, 0),
    CPU_FEATURE(AARCH64_RDM, "rdm", AUXV_HWCAP, 12, 0),
    CPU_FEATURE(AARCH64_RCPC, "rcpc", AUXV_HWCAP, 15, 0),
    CPU_FEATURE(AARCH64_RCPC_IMMEDIATE, "rcpc-immo", AUXV_HWCAP, 26, CPU_BIT(AARCH64_RCPC)),
    CPU_FEATURE(AARCH64_SHA3, "sha3", AUXV_HWCAP, 17, 0),
    CPU_FEATURE(AARCH64_DOT_PRODUCT, "dotprod", AUXV_HWCAP, 20, 0),
    CPU_FEATURE(AARCH64_I8MM, "i8mm", AUXV_HWCAP2, 13, 0),
    CPU_FEATURE(AARCH64_CSSC, "cssc", AUXV_HWCAP2, 34, 0),
    {},
};

static const struct runtime_variant runtimes[] = {{"aarch64", 0}, {}};

const struct target target_aarch64 = {
    .id = TARGET_aarch64,
    .name = "aarch64",
    .elf_machine = EM_AARCH64,
    .word_size = 8,
    .max_page_size = 64 * 1024,
    .image_base = 0x200000,
    .frames = {.stack_pointer = 31, .return_address = 30},
    .has_simd_arguments = true,
    .baseline_cpu = "generic",
    .cpus = cpus,
    .features = features,
    .other_features =
        "+neon +fp-armv8 +v8a +v[89].[1-9]a +v9a ?aes ?altnzcv ?bf16 ?bti ?cmpbr ?complxnum "
        "?crypto ?dit ?f[136]*mm ?faminmax ?flagm ?fp16fml ?fp8* ?fprcvt ?fptoint ?gcs ?hbc "
        "?jsconv ?ls64 ?lse128 ?lse2 ?lsfe ?lut ?mops ?mte ?pauth ?perfmon ?rand ?ras ?rcpc3 ?sb "
        "?sha2 ?sm4 ?sme* ?spe ?ssbs ?sve* ?strict-align +fix-cortex-a53-835769 ?*-fusion ?fuse-* "
        "?harden-sls-* ?slow-* ?zc[mz]-* ?use-postra-scheduler ?predictable-select-expensive",
    .runtimes = runtimes,
};
