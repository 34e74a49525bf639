#include "translate/target/host.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "support/os/file.h"
#include "translate/target/machine.h"

#ifdef __x86_64__
#include <cpuid.h>

/* AVX and AVX-512 instructions fault unless the kernel saves their registers, as XCR0 reports. */
static void read_capabilities(uint64_t words[CAPABILITY_WORD_COUNT])
{
    enum { AVX_STATE = 0x06, AVX512_STATE = 0xe6 };
    unsigned unused, basic = 0, structured[4] = {}, subleaf = 0, extended = 0, saved_state = 0;
    __cpuid(1, unused, unused, basic, unused);
    __cpuid(0x80000001, unused, unused, extended, unused);
    __get_cpuid_count(7, 0, &structured[0], &structured[1], &structured[2], &structured[3]);
    if (structured[0] >= 1)
        __cpuid_count(7, 1, subleaf, unused, unused, unused);
    if (basic & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(saved_state) : "c"(0) : "edx");
    words[CPUID_1_ECX] = basic & ~((saved_state & AVX_STATE) == AVX_STATE ? 0 : bit_AVX);
    words[CPUID_7_EBX] =
        structured[1] & ~((saved_state & AVX512_STATE) == AVX512_STATE ? 0 : bit_AVX512F);
    words[CPUID_7_ECX] = structured[2];
    words[CPUID_7_EDX] = structured[3];
    words[CPUID_7_1_EAX] = subleaf;
    words[CPUID_80000001_ECX] = extended;
}
#else
/* On MIPS, AT_HWCAP has no bit for the FPU. The kernel appends its version to the CPU's model. */
static void read_capabilities(uint64_t words[CAPABILITY_WORD_COUNT])
{
    words[AUXV_HWCAP] = getauxval(AT_HWCAP);
    words[AUXV_HWCAP2] = getauxval(AT_HWCAP2);
    if (get_host_target()->id == TARGET_mipsel) {
        struct bytes cpuinfo = read_file("/proc/cpuinfo", SIZE_MAX);
        words[CPUINFO_FPU] = strstr((const char *)cpuinfo.data, " FPU V") != nullptr;
        free(cpuinfo.data);
    }
}
#endif

const struct target *get_host_target(void)
{
    return find_target(HOST_TARGET);
}

cpu_feature_set detect_host_features(void)
{
    uint64_t words[CAPABILITY_WORD_COUNT] = {};
    read_capabilities(words);
    cpu_feature_set features = 0;
    for (const struct feature_description *row = get_host_target()->features; row->name; row++)
        if (words[row->word] >> row->bit & 1 && !(row->prerequisites & ~features))
            features |= UINT64_C(1) << row->feature;
    return features;
}
