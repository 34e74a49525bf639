/* AArch64. Quirks: pages may be 4, 16 or 64 KiB, and there is no vfork call. */
#pragma once

#include <asm/sigcontext.h>

#include <asm/ucontext.h>

#define CONTEXT_PC pc
#define CONTEXT_SP sp
#define VDSO_PREFIX "__kernel_"

#include "translate/runtime/targets/common.h"

INLINE long load_thread_pointer(word value)
{
    __asm__ volatile("msr tpidr_el0, %0" : : "r"((uint64_t)value) : "memory");
    return 0;
}
