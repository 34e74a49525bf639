/* One description per target, which both back ends and the linker read. */
#pragma once

#include <stddef.h>

#include "translate/target/cpu_features.h"

enum target_id : uint8_t {
#define TARGET(name) TARGET_##name,
#include "translate/target/targets.def"
#undef TARGET
    TARGET_COUNT
};

/* CPUs with the same instruction set extensions. */
struct cpu_family {
    const char *names; /* Separated by spaces. */
    cpu_feature_set features;
};

/* An archive lib/pexe/runtime/NAME.a, and the features that its code uses. */
struct runtime_variant {
    const char *name;
    cpu_feature_set features;
};

/* The common information entry of generated code. Its code alignment factor is 1, and its data
 * alignment factor is minus the target's word size. */
struct frame_conventions {
    uint8_t stack_pointer, return_address; /* DWARF register numbers. */
    /* If so, CFA = stack pointer + word size at a function's entry, with the return address at
     * CFA - word size. Otherwise CFA = stack pointer. */
    bool call_pushes_return_address;
};

/* Each array ends with a zeroed element. */
struct target {
    enum target_id id;
    const char *name;
    uint16_t elf_machine;
    uint8_t word_size; /* Of a native pointer, in bytes. */
    uint32_t max_page_size, image_base;
    struct frame_conventions frames;
    bool division_traps, vectors_flush_subnormals;
    bool has_simd_arguments; /* The C convention passes a 128-bit vector in one register. */

    const char *baseline_cpu;
    const struct cpu_family *cpus;
    const struct feature_description *features;
    /* Shell patterns for the other features that --cpu accepts, with their sign. Only LLVM uses
     * them. Any that changes the ABI, the instruction encoding or a result is absent. */
    const char *other_features;
    const struct runtime_variant *runtimes; /* In order of preference. */
};

#define TARGET(name) extern const struct target target_##name;
#include "translate/target/targets.def"
#undef TARGET
