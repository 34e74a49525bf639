/* Stack probes for the frames of ARM and MIPS functions, where LLVM has none. A function with a
 * large frame starts with a loop, as prologue data, that touches the frame's pages from the top
 * down. Only the code generator knows the frame's size, so that is patched into the object
 * afterward. */
#pragma once

#include <llvm-c/TargetMachine.h>

#include "support/base/bytes.h"

/* A guard has at least 4096 bytes. The longest untouched run is what a caller's last probe left,
 * its outgoing arguments, and a leaf function's frame. */
constexpr uint32_t PROBE_INTERVAL = 2048;
constexpr uint32_t MAX_UNPROBED_ARGUMENTS_SIZE = 256;
constexpr uint32_t MAX_UNPROBED_FRAME_SIZE = 1536;
static_assert(PROBE_INTERVAL + MAX_UNPROBED_ARGUMENTS_SIZE + MAX_UNPROBED_FRAME_SIZE < 4096);

constexpr size_t MAX_PROBE_LENGTH = 10;

struct probe_code {
    uint32_t words[MAX_PROBE_LENGTH];
    unsigned length; /* The same for every limit. */
};

/* Returns code that writes 4 bytes below the stack pointer, and then each PROBE_INTERVAL further,
 * until it has gone `limit` bytes further or more. `limit` is a multiple of PROBE_INTERVAL below
 * 2^31. The code preserves the stack pointer and every register that may contain an argument. */
typedef struct probe_code probe_encoder(uint32_t limit);
probe_encoder encode_arm_probe, encode_mips_probe;

/* Returns the object for `module`, with probes. `spilling_functions` is an stb_ds array with the
 * allocated names of functions that need a probe although their slots are small. If the code
 * generator finds more, they are appended and the result's `data` is null. The caller then has to
 * retry with a new module: LLVM has merged the allocas of this one without their alignments. */
struct bytes generate_with_frame_probes(LLVMModuleRef module, LLVMTargetMachineRef target_machine,
                                        probe_encoder *encode, char ***spilling_functions);
