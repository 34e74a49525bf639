/* The instruction set extensions that a target's baseline may lack. */
#pragma once

#include <stdint.h>

/* Within a target, a feature follows those that it requires. */
enum cpu_feature : uint8_t {
    CPU_X86_SSE3,
    CPU_X86_SSSE3,
    CPU_X86_SSE4_1,
    CPU_X86_SSE4_2,
    CPU_X86_SSE4A,
    CPU_X86_POPCNT,
    CPU_X86_LZCNT,
    CPU_X86_BMI,
    CPU_X86_BMI2,
    CPU_X86_MOVBE,
    CPU_X86_ERMSB,
    CPU_X86_FSRM,
    CPU_X86_PREFETCHW,
    CPU_X86_GFNI,
    CPU_X86_AVX,
    CPU_X86_AVX2,
    CPU_X86_FMA,
    CPU_X86_F16C,
    CPU_X86_AVX_VNNI,
    CPU_X86_AVX512F,
    CPU_X86_AVX512CD,
    CPU_X86_AVX512DQ,
    CPU_X86_AVX512BW,
    CPU_X86_AVX512VL,
    CPU_X86_AVX512IFMA,
    CPU_X86_AVX512VBMI,
    CPU_X86_AVX512VBMI2,
    CPU_X86_AVX512VNNI,
    CPU_X86_AVX512BITALG,
    CPU_X86_AVX512VPOPCNTDQ,

    CPU_AARCH64_CRC,
    CPU_AARCH64_LSE,
    CPU_AARCH64_FP16,
    CPU_AARCH64_RDM,
    CPU_AARCH64_RCPC,
    CPU_AARCH64_RCPC_IMMEDIATE,
    CPU_AARCH64_SHA3,
    CPU_AARCH64_DOT_PRODUCT,
    CPU_AARCH64_I8MM,
    CPU_AARCH64_CSSC,

    CPU_ARM_VFP, /* VFPv3 with 16 double registers. */
    CPU_ARM_VFP4,
    CPU_ARM_D32,
    CPU_ARM_NEON,
    CPU_ARM_THUMB_DIVISION,
    CPU_ARM_DIVISION,

    CPU_MIPS_FPU, /* Code for it follows the FPXX ABI, with no odd single-precision register. */

    CPU_FEATURE_COUNT
};

typedef uint64_t cpu_feature_set;
static_assert(CPU_FEATURE_COUNT <= 64);

#define CPU_BIT(feature) (UINT64_C(1) << CPU_##feature)

/* The words in which the CPU or the kernel reports features. */
enum capability_word : uint8_t {
    CPUID_1_ECX,
    CPUID_7_EBX,
    CPUID_7_ECX,
    CPUID_7_EDX,
    CPUID_7_1_EAX,
    CPUID_80000001_ECX,
    AUXV_HWCAP,
    AUXV_HWCAP2,
    CPUINFO_FPU,
    CAPABILITY_WORD_COUNT
};

struct feature_description {
    enum cpu_feature feature;
    const char *name; /* As in --cpu, which takes LLVM's names. */
    enum capability_word word;
    uint8_t bit;
    cpu_feature_set prerequisites;
    bool is_name_negated; /* +NAME removes the feature, as +soft-float does. */
};

#define CPU_FEATURE(feature, name, word, bit, prerequisites)                                       \
    {CPU_##feature, name, word, bit, prerequisites, false}
