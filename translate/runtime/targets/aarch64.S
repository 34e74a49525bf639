#include "translate/runtime/targets/assembly.h"

FUNCTION(_start)
    .cfi_undefined x30
    mov x29, xzr
    mov x0, sp
    bl pexe_start
END(_start)

FUNCTION(pexe_call_on_stack)
    .cfi_undefined x30
    mov x29, xzr
    and sp, x2, #-16
    blr x1
    udf #0
END(pexe_call_on_stack)

FUNCTION(pexe_enter_kernel)
    mov x8, x6
    cbnz x7, pexe_cancel_begin
    svc #0
    ret
LABEL(pexe_cancel_begin)
    ldr w9, [x7]
    cbnz w9, pexe_cancelled
    svc #0
LABEL(pexe_cancel_end)
    ret
LABEL(pexe_cancelled)
    mov x0, #-EINTR
    ret
END(pexe_enter_kernel)

FUNCTION(pexe_start_thread)
    mov x8, #__NR_clone
    svc #0
    cbz x0, 1f
    ret
1:  .cfi_undefined x30
    mov x29, xzr
    ldp x1, x0, [sp]
    blr x1
    udf #0
END(pexe_start_thread)

FUNCTION(pexe_vfork)
    adrp x0, pexe_vfork_flags
    ldr x0, [x0, :lo12:pexe_vfork_flags]
    mov x1, xzr
    mov x8, #__NR_clone
    svc #0
    b pexe_finish_vfork
END(pexe_vfork)

/* Debuggers recognize a signal frame by these two instructions. */
    .section .string.__restore_rt, "ax", %progbits
    .p2align 2
    nop
LABEL(__restore_rt)
    mov x8, #__NR_rt_sigreturn
    svc #0

.macro saved_registers pair
    \pair x19, x20, [x0]
    \pair x21, x22, [x0, #16]
    \pair x23, x24, [x0, #32]
    \pair x25, x26, [x0, #48]
    \pair x27, x28, [x0, #64]
    \pair x29, x30, [x0, #80]
    \pair d8, d9, [x0, #96]
    \pair d10, d11, [x0, #112]
    \pair d12, d13, [x0, #128]
    \pair d14, d15, [x0, #144]
.endm

FUNCTION(pexe_setjmp)
    saved_registers stp
    mov x2, sp
    str x2, [x0, #160]
    mov w0, wzr
    ret
END(pexe_setjmp)

FUNCTION(pexe_longjmp)
    saved_registers ldp
    ldr x2, [x0, #160]
    mov sp, x2
    cmp w1, #0
    csinc w0, w1, wzr, ne
    br x30
END(pexe_longjmp)

FUNCTION(pexe_trap)
    udf #0
END(pexe_trap)
