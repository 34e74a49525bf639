/* MIPS32, o32. Quirks: errors, signals, socket types, and the flags of files, mappings
 * and terminals all have numbers of their own; there are 128 signals; a call may have seven
 * arguments; and the CPU has no 64-bit atomic operations. */
#pragma once

#include <asm/sigcontext.h>

#include <asm/ucontext.h>

#define CONTEXT_PC sc_pc
#define CONTEXT_SP sc_regs[29]
#define SIGNAL_COUNT _NSIG

/* Each side has one signal that is missing from the other, so those two map to each other. */
#define SIGSTKFLT SIGEMT

/* qemu-user gives a timer's signal the code that MIPS has for SI_ASYNCIO. Only a program's own libc
 * sends that one, so it can travel as an unused code, and timers work in the emulator too. */
// clang-format off
#define ASYNCIO_CODES {PORTABLE_SI_ASYNCIO, SI_DETHREAD}, {PORTABLE_SI_TIMER, SI_ASYNCIO}
// clang-format on

/* See mipsel_atomics.c and mipsel_shared_pages.c. */
#define TRACKS_SHARED_PAGES true
bool is_shared_address(word address);
void set_pages_shared(word address, word size, bool is_shared);
void prepare_for_thread(void);
void prepare_for_fork(void);
void finish_fork(bool is_child);

/* See mipsel_atomics.c and mipsel_faults.c. */
#define WRAPS_EVERY_HANDLER true
#define DEFAULT_HANDLER(signal) ((signal) == SIGBUS ? (void *)run_default_bus_action : nullptr)
void run_default_bus_action(int signal, siginfo_t *info, struct ucontext *context);
void catch_address_errors(void);
bool redirect_address_error(int signal, const siginfo_t *info, struct ucontext *context, word slot);

long pexe_enter_kernel(long a, long b, long c, long d, long e, long f, long g, long number,
                       long cancel);
#define enter_kernel(cancel, number, a, b, c, d, e, f, g)                                          \
    pexe_enter_kernel(a, b, c, d, e, f, g, number, cancel)

#include "translate/runtime/targets/common.h"

INLINE long load_thread_pointer(word value)
{
    return enter_kernel(0, __NR_set_thread_area, value, 0, 0, 0, 0, 0, 0);
}
