/* ARMv7. Quirks: 64-bit arguments start in an even register, and the calls that deal in
 * users and groups have 16-bit variants. */
#pragma once

#define CONTEXT_PC arm_pc
#define CONTEXT_SP arm_sp
/* The kernel supplies the code that returns from a handler, which has two kinds of frame. */
#define SIGNAL_RETURN nullptr

#include <asm/sigcontext.h>

/* The kernel does not export this one. */
struct ucontext {
    unsigned long uc_flags;
    struct ucontext *uc_link;
    stack_t uc_stack;
    struct sigcontext uc_mcontext;
    unsigned long uc_sigmask[2];
};

#include "translate/runtime/targets/common.h"

INLINE long load_thread_pointer(word value)
{
    return enter_kernel(0, __ARM_NR_set_tls, value, 0, 0, 0, 0, 0, 0);
}
