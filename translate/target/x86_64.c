/* x86-64 Linux. The bit positions are those of CPUID, in volume 2A of Intel's manual. */
#include <elf.h>

#include "translate/target/target.h"

#define X86(feature) CPU_BIT(X86_##feature)
#define UP_TO_SSSE3 (X86(SSE3) | X86(SSSE3))
#define LEVEL_2 (UP_TO_SSSE3 | X86(SSE4_1) | X86(SSE4_2) | X86(POPCNT))
#define LEVEL_2_AVX (LEVEL_2 | X86(AVX))
#define PILEDRIVER (LEVEL_2_AVX | X86(LZCNT) | X86(BMI) | X86(F16C) | X86(FMA))
#define LEVEL_3 (PILEDRIVER | X86(BMI2) | X86(MOVBE) | X86(AVX2))

/* These omit the features that only LLVM uses, since it has its own table. */
static const struct cpu_family cpus[] = {
    {"x86-64 generic athlon-fx athlon64 k8 opteron", 0},
    {"athlon64-sse3 k8-sse3 nocona opteron-sse3", X86(SSE3)},
    {"amdfam10 barcelona", X86(SSE3) | X86(POPCNT) | X86(LZCNT)},
    {"core2 core_2_duo_ssse3", UP_TO_SSSE3},
    {"atom bonnell", UP_TO_SSSE3 | X86(MOVBE)},
    {"btver1", UP_TO_SSSE3 | X86(POPCNT) | X86(LZCNT)},
    {"core_2_duo_sse4_1 penryn", UP_TO_SSSE3 | X86(SSE4_1)},
    {"x86-64-v2 core_aes_pclmulqdq core_i7_sse4_2 corei7 nehalem westmere", LEVEL_2},
    {"atom_sse4_2 atom_sse4_2_movbe goldmont goldmont-plus goldmont_plus silvermont slm tremont",
     LEVEL_2 | X86(MOVBE)},
    {"core_2nd_gen_avx corei7-avx sandybridge", LEVEL_2_AVX},
    {"core-avx-i core_3rd_gen_avx ivybridge", LEVEL_2_AVX | X86(F16C)},
    {"bdver1", LEVEL_2_AVX | X86(LZCNT)},
    {"btver2", LEVEL_2_AVX | X86(LZCNT) | X86(BMI) | X86(MOVBE) | X86(F16C)},
    {"bdver2 bdver3", PILEDRIVER},
    {"x86-64-v3 x86-64-v4 alderlake arrowlake arrowlake-s arrowlake_s bdver4 broadwell cannonlake "
     "cascadelake clearwaterforest cooperlake core-avx2 core_4th_gen_avx core_4th_gen_avx_tsx "
     "core_5th_gen_avx core_5th_gen_avx_tsx diamondrapids emeraldrapids gracemont grandridge "
     "graniterapids graniterapids-d graniterapids_d haswell icelake-client icelake-server "
     "icelake_client icelake_server knl knm lunarlake meteorlake mic_avx512 novalake pantherlake "
     "raptorlake rocketlake sapphirerapids sierraforest skx skylake skylake-avx512 skylake_avx512 "
     "tigerlake wildcatlake znver1 znver2 znver3 znver4 znver5",
     LEVEL_3},
    {},
};

static const struct feature_description features[] = {
    CPU_FEATURE(X86_SSE3, "sse3", CPUID_1_ECX, 0, 0),
    CPU_FEATURE(X86_SSSE3, "ssse3", CPUID_1_ECX, 9, X86(SSE3)),
    CPU_FEATURE(X86_SSE4_1, "sse4.1", CPUID_1_ECX, 19, X86(SSSE3)),
    CPU_FEATURE(X86_SSE4_2, "sse4.2", CPUID_1_ECX, 20, X86(SSE4_1)),
    CPU_FEATURE(X86_SSE4A, "sse4a", CPUID_80000001_ECX, 6, X86(SSE3)),
    CPU_FEATURE(X86_POPCNT, "popcnt", CPUID_1_ECX, 23, 0),
    CPU_FEATURE(X86_LZCNT, "lzcnt", CPUID_80000001_ECX, 5, 0),
    CPU_FEATURE(X86_BMI, "bmi", CPUID_7_EBX, 3, 0),
    CPU_FEATURE(X86_BMI2, "bmi2", CPUID_7_EBX, 8, 0),
    CPU_FEATURE(X86_MOVBE, "movbe", CPUID_1_ECX, 22, 0),
    CPU_FEATURE(X86_ERMSB, "ermsb", CPUID_7_EBX, 9, 0),
    CPU_FEATURE(X86_FSRM, "fsrm", CPUID_7_EDX, 4, 0),
    CPU_FEATURE(X86_PREFETCHW, "prfchw", CPUID_80000001_ECX, 8, 0),
    CPU_FEATURE(X86_GFNI, "gfni", CPUID_7_ECX, 8, 0),
    CPU_FEATURE(X86_AVX, "avx", CPUID_1_ECX, 28, X86(SSE4_2)),
    CPU_FEATURE(X86_AVX2, "avx2", CPUID_7_EBX, 5, X86(AVX)),
    CPU_FEATURE(X86_FMA, "fma", CPUID_1_ECX, 12, X86(AVX)),
    CPU_FEATURE(X86_F16C, "f16c", CPUID_1_ECX, 29, X86(AVX)),
    CPU_FEATURE(X86_AVX_VNNI, "avxvnni", CPUID_7_1_EAX, 4, X86(AVX2)),
    CPU_FEATURE(X86_AVX512F, "avx512f", CPUID_7_EBX, 16, X86(AVX2) | X86(FMA) | X86(F16C)),
    CPU_FEATURE(X86_AVX512CD, "avx512cd", CPUID_7_EBX, 28, X86(AVX512F)),
    CPU_FEATURE(X86_AVX512DQ, "avx512dq", CPUID_7_EBX, 17, X86(AVX512F)),
    CPU_FEATURE(X86_AVX512BW, "avx512bw", CPUID_7_EBX, 30, X86(AVX512F)),
    CPU_FEATURE(X86_AVX512VL, "avx512vl", CPUID_7_EBX, 31, X86(AVX512F)),
    CPU_FEATURE(X86_AVX512IFMA, "avx512ifma", CPUID_7_EBX, 21, X86(AVX512F)),
    CPU_FEATURE(X86_AVX512VBMI, "avx512vbmi", CPUID_7_ECX, 1, X86(AVX512BW)),
    CPU_FEATURE(X86_AVX512VBMI2, "avx512vbmi2", CPUID_7_ECX, 6, X86(AVX512BW)),
    CPU_FEATURE(X86_AVX512VNNI, "avx512vnni", CPUID_7_ECX, 11, X86(AVX512F)),
    CPU_FEATURE(X86_AVX512BITALG, "avx512bitalg", CPUID_7_ECX, 12, X86(AVX512BW)),
    CPU_FEATURE(X86_AVX512VPOPCNTDQ, "avx512vpopcntdq", CPUID_7_ECX, 14, X86(AVX512F)),
    {},
};

static const struct runtime_variant runtimes[] = {{"x86_64-v3", LEVEL_3}, {"x86_64", 0}, {}};

const struct target target_x86_64 = {
    .id = TARGET_x86_64,
    .name = "x86_64",
    .elf_machine = EM_X86_64,
    .word_size = 8,
    .max_page_size = 4 * 1024,
    .image_base = 0x200000,
    .frames = {.stack_pointer = 7, .return_address = 16, .call_pushes_return_address = true},
    .division_traps = true,
    .has_simd_arguments = true,
    .baseline_cpu = "x86-64",
    .cpus = cpus,
    .features = features,
    .other_features =
        "+64bit +cmov +sse +sse2 ?adx ?aes ?amx-* ?avx10.* ?avx512* ?avxifma ?avxneconvert "
        "?avxvnniint* ?ccmp ?cf ?cl[dfwz]* ?cmpccxadd ?crc32 ?cx8 ?cx16 ?egpr ?enqcmd ?evex512 "
        "?fma4 ?fsgsbase ?fxsr ?hreset ?invpcid ?kl ?lwp ?mmx ?movdir* ?movrs ?mwaitx ?ndd ?nf "
        "?nopl ?pclmul ?pconfig ?pku ?ppx ?prefetchi ?ptwrite ?push2pop2 ?raoint ?rd* ?rtm ?sahf "
        "?serialize ?sgx ?sha* ?shstk ?sm[34] ?tbm ?tsxldtrk ?uintr ?usermsr ?vaes ?vpclmulqdq "
        "?waitpkg ?wbnoinvd ?widekl ?x87 ?xop ?xsave* ?zu ?allow-light-256-bit ?branch* "
        "?false-deps-* ?fast* ?harden-sls-* ?idiv* ?lea-* ?lvi-* ?macrofusion ?no-bypass-delay* "
        "?pad-short-functions ?prefer-* ?retpoline ?retpoline-indirect-* ?sbb-dep-breaking ?seses "
        "?slow-* ?tuning-* ?use-*-costs ?vzeroupper",
    .runtimes = runtimes,
};
