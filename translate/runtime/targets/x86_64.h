/* x86-64. Quirks: clone's last two arguments are swapped, and epoll_event is packed. */
#pragma once

#include <asm/prctl.h>

#include <asm/sigcontext.h>

#include <asm/ucontext.h>

#define CONTEXT_PC rip
#define CONTEXT_SP rsp
#define CLONE_LAST_ARGUMENTS(tls, child_tid) child_tid, tls

/* The call in here is why the runtime is compiled without a red zone. */
INLINE long call_kernel(long cancel, long number, long a, long b, long c, long d, long e, long f)
{
    register long fourth __asm__("r10") = d, fifth __asm__("r8") = e, sixth __asm__("r9") = f;
    if (cancel)
        __asm__ volatile("call pexe_cancel_begin"
                         : "+a"(number), "+c"(cancel)
                         : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                         : "r11", "memory");
    else
        __asm__ volatile("syscall"
                         : "+a"(number)
                         : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                         : "rcx", "r11", "memory");
    return number;
}
#define enter_kernel(cancel, number, a, b, c, d, e, f, g)                                          \
    call_kernel(cancel, number, a, b, c, d, e, f)

#include "translate/runtime/targets/common.h"

INLINE long load_thread_pointer(word value)
{
    return enter_kernel(0, __NR_arch_prctl, ARCH_SET_FS, value, 0, 0, 0, 0, 0);
}
