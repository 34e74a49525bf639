#include "translate/runtime/targets/assembly.h"

    .syntax unified
    .arm

FUNCTION(_start)
    .cfi_undefined lr
    mov fp, #0
    mov r0, sp
    bic sp, r0, #15
    bl pexe_start
END(_start)

FUNCTION(pexe_call_on_stack)
    .cfi_undefined lr
    mov fp, #0
    bic sp, r2, #15
    blx r1
    udf #0
END(pexe_call_on_stack)

.macro save_four
    mov ip, sp
    push {r4-r7}
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset r4, 0
    .cfi_rel_offset r5, 4
    .cfi_rel_offset r6, 8
    .cfi_rel_offset r7, 12
.endm

FUNCTION(pexe_enter_kernel)
    save_four
    ldm ip, {r4, r5, r7, ip}
    cmp ip, #0
    bne pexe_cancel_begin
    svc #0
    b pexe_cancel_end
LABEL(pexe_cancelled)
    mvn r0, #EINTR - 1
    b pexe_cancel_end
LABEL(pexe_cancel_begin)
    ldr ip, [ip]
    cmp ip, #0
    bne pexe_cancelled
    svc #0
LABEL(pexe_cancel_end)
    pop {r4-r7}
    bx lr
END(pexe_enter_kernel)

FUNCTION(pexe_start_thread)
    save_four
    ldr r4, [ip]
    mov r7, #__NR_clone
    svc #0
    cmp r0, #0
    popne {r4-r7}
    bxne lr
    .cfi_undefined lr
    mov fp, #0
    ldr r0, [sp, #4]
    ldr r1, [sp]
    blx r1
    udf #0
END(pexe_start_thread)

/* The child will overwrite the stack, so r7 is saved in a register. */
FUNCTION(pexe_vfork)
    mov ip, r7
    mov r7, #__NR_vfork
    svc #0
    mov r7, ip
    bx lr
END(pexe_vfork)

FUNCTION(pexe_setjmp)
    mov ip, sp
    stm r0!, {r4-r12, lr}
#ifndef __SOFTFP__
    vstm r0, {d8-d15}
#endif
    mov r0, #0
    bx lr
END(pexe_setjmp)

FUNCTION(pexe_longjmp)
    ldm r0!, {r4-r12, lr}
#ifndef __SOFTFP__
    vldm r0, {d8-d15}
#endif
    mov sp, ip
    movs r0, r1
    moveq r0, #1
    bx lr
END(pexe_longjmp)

FUNCTION(pexe_trap)
    udf #0
END(pexe_trap)

/* compiler-rt's division routines end here. */
FUNCTION(__aeabi_idiv0)
    b pexe_divide_error
END(__aeabi_idiv0)

FUNCTION(__aeabi_read_tp)
    mrc p15, 0, r0, c13, c0, 3
    bx lr
END(__aeabi_read_tp)
