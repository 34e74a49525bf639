/* What the LLVM back end knows of each target, beyond translate/target/. */
#pragma once

#include "translate/llvm/passes/frame_probes.h"
#include "translate/target/target.h"

enum pointer_scheme {
    POINTERS_NATIVE,
    POINTERS_NARROW_OBJECTS, /* LLVM has a 32-bit ABI for this 64-bit CPU; the kernel may not. */
    POINTERS_WIDENED,
};

struct llvm_target {
    const char *triple;
    const char *soft_float_triple; /* Null unless the triple selects the float ABI. */
    /* As LLVM writes them. The features of --cpu override the first list, and the second overrides
     * those. */
    const char *default_features, *forced_features;
    const char *const *options;   /* Ends with null; may be null. */
    const char *trap_instruction; /* Assembly that raises SIGILL. */
    enum pointer_scheme pointers;
    probe_encoder *encode_probe; /* Null if LLVM probes large frames itself. */
    /* LLVM 22 stores the wrong bytes of an i64x3 truncated to i8x3, unless it is volatile. */
    bool miscompiles_three_byte_stores;
    /* LLVM 22's atomic minimum and maximum of an i8 or i16 compare the wrong bits. */
    bool miscompiles_narrow_atomic_extrema;
    bool has_nan_quieting_extrema; /* See passes/preserve_comparisons.c. */
    /* A sequentially consistent update lets a later ordinary load pass its store. */
    bool has_one_way_atomics;
    /* gdb does not align an i64 argument, and assumes an FPU with 32-bit registers. */
    bool debugger_passes_only_words;
};

extern const struct llvm_target llvm_targets[TARGET_COUNT];
