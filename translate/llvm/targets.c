#include "translate/llvm/targets.h"

/* These CPUs reorder instructions themselves. */
static const char *const x86_64_options[] = {"-enable-misched=false", nullptr};
static const char *const mipsel_options[] = {"-mips-tail-calls", nullptr};

const struct llvm_target llvm_targets[TARGET_COUNT] = {
    /* The x32 code generator's address-size prefix wraps addresses at no cost. A gather with no
     * base register has no such prefix, and would sign-extend addresses above 2 GiB. */
    [TARGET_x86_64] = {.triple = "x86_64-unknown-linux-gnux32",
                       .default_features = "",
                       .forced_features = "+64bit,+cmov,+sse2,+prefer-no-gather,+prefer-no-scatter",
                       .options = x86_64_options,
                       .trap_instruction = "ud2",
                       .pointers = POINTERS_NARROW_OBJECTS},
    /* SVE's gathers and masked accesses take vectors of pointers, which widening does not convert.
       The MOPS instructions fault unless the kernel enables them, whatever the core. */
    [TARGET_aarch64] = {.triple = "aarch64-unknown-linux-gnu",
                        .default_features = "-mops",
                        .forced_features = "+neon,-sve,-sme",
                        .trap_instruction = "udf #0",
                        .pointers = POINTERS_WIDENED,
                        .miscompiles_three_byte_stores = true,
                        .has_nan_quieting_extrema = true,
                        .has_one_way_atomics = true},
    [TARGET_armv7] = {.triple = "armv7-unknown-linux-gnueabihf",
                      .soft_float_triple = "armv7-unknown-linux-gnueabi",
                      .default_features = "",
                      .forced_features = "-neonfp,+read-tp-tpidruro",
                      .trap_instruction = "udf #0",
                      .encode_probe = encode_arm_probe,
                      .has_nan_quieting_extrema = true},
    [TARGET_mipsel] = {.triple = "mipsel-unknown-linux-gnu",
                       .default_features = "",
                       .forced_features = "+noabicalls",
                       .options = mipsel_options,
                       .trap_instruction = ".word 0x04170000",
                       .encode_probe = encode_mips_probe,
                       .miscompiles_narrow_atomic_extrema = true,
                       .debugger_passes_only_words = true},
};
