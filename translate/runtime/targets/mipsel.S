#include "translate/runtime/targets/assembly.h"
#include "translate/runtime/syscalls/handler_slots.h"
#include "translate/runtime/targets/mipsel_atomics.h"

/* Branch delay slots are written out, and indented. */
    .set noreorder

/* The kernel flags an error in $a3. */
.macro return_negated_error
    subu $t0, $zero, $v0
    jr $ra
     movn $v0, $t0, $a3
.endm

FUNCTION(_start)
    .cfi_undefined $ra
    lui $gp, %hi(_gp)
    addiu $gp, %lo(_gp)
    move $a0, $sp
    ins $sp, $zero, 0, 4
    jal pexe_start
     addiu $sp, -16
END(_start)

FUNCTION(pexe_call_on_stack)
    .cfi_undefined $ra
    move $fp, $zero
    ins $a2, $zero, 0, 4
    move $t9, $a1
    jalr $t9
     addiu $sp, $a2, -16
    break
END(pexe_call_on_stack)

/* The caller has put the fifth to seventh arguments where the kernel looks for them. */
FUNCTION(pexe_enter_kernel)
    lw $t0, 32($sp)
    bnez $t0, pexe_cancel_begin
     lw $v0, 28($sp)
    syscall
    return_negated_error
LABEL(pexe_cancel_begin)
    lw $t0, ($t0)
    bnez $t0, pexe_cancelled
     lw $v0, 28($sp)
    syscall
LABEL(pexe_cancel_end)
    return_negated_error
LABEL(pexe_cancelled)
    jr $ra
     li $v0, -EINTR
END(pexe_enter_kernel)

FUNCTION(pexe_start_thread)
    li $v0, __NR_clone
    syscall
    beqz $v0, 1f
     nop
    return_negated_error
1:  .cfi_undefined $ra
    move $fp, $zero
    lw $t9, ($sp)
    lw $a0, 4($sp)
    jalr $t9
     nop
    break
END(pexe_start_thread)

FUNCTION(pexe_vfork)
    lui $a0, %hi(pexe_vfork_flags)
    lw $a0, %lo(pexe_vfork_flags)($a0)
    move $a1, $zero
    li $v0, __NR_clone
    syscall
    subu $a0, $zero, $v0
    j pexe_finish_vfork
     movz $a0, $v0, $a3
END(pexe_vfork)

.macro saved_registers integer, floating
    .set .Loffset, 0
    .irp register, $s0, $s1, $s2, $s3, $s4, $s5, $s6, $s7, $fp, $gp, $ra
    \integer \register, .Loffset($a0)
    .set .Loffset, .Loffset + 4
    .endr
#ifndef __mips_soft_float
    .set .Loffset, 48
    .irp register, $f20, $f22, $f24, $f26, $f28, $f30
    \floating \register, .Loffset($a0)
    .set .Loffset, .Loffset + 8
    .endr
#endif
    \integer $sp, 44($a0)
.endm

FUNCTION(pexe_setjmp)
    saved_registers sw, sdc1
    jr $ra
     move $v0, $zero
END(pexe_setjmp)

FUNCTION(pexe_longjmp)
    saved_registers lw, ldc1
    li $v0, 1
    jr $ra
     movn $v0, $a1, $a1
END(pexe_longjmp)

/* The instruction that release 6 names sigrie, and every release reserves. */
FUNCTION(pexe_trap)
    .word 0x04170000
END(pexe_trap)

/* bool pexe_try_swap(word *lock, struct swap_request *request, word owner)
 * Returns false, with no effect, if the lock is held. pexe_recover_swap in mipsel_atomics.c depends
 * on the labels, and on the contents of $a0, $a2, $t1 and $t9. */
FUNCTION(pexe_try_swap)
    lw $t9, SWAP_OBJECT($a1)
    sync
1:  ll $t0, ($a0)
    bnez $t0, pexe_swap_failed
     move $t0, $a2
    sc $t0, ($a0)
    beqz $t0, 1b
     lw $t2, SWAP_EXPECTED($a1)
    sync
    lw $v0, ($t9)
    lw $v1, 4($t9)
    lw $t3, SWAP_EXPECTED + 4($a1)
    lw $t0, SWAP_DESIRED($a1)
    lw $t1, SWAP_DESIRED + 4($a1)
    sw $v0, SWAP_OLD($a1)
    bne $v0, $t2, 2f
     sw $v1, SWAP_OLD + 4($a1)
    bne $v1, $t3, 2f
     xor $t2, $t0
    xor $t3, $t1
    or $t2, $t3
    beqz $t2, 2f /* Nothing would change. A load is made this way, and must not write. */
     nop
    sw $t0, ($t9)
LABEL(pexe_swap_half_stored)
    sw $t1, 4($t9)
2:  sync
3:  ll $t0, ($a0)
    bne $t0, $a2, 4f /* The kernel has set FUTEX_WAITERS. */
     move $t0, $zero
    sc $t0, ($a0)
    beqz $t0, 3b
     nop
    b pexe_swap_succeeded
     nop
4:  li $a1, SWAP_UNLOCK_OPERATION
    li $v0, __NR_futex
    syscall
    b pexe_swap_succeeded
     nop
    .cfi_endproc
    .size pexe_try_swap, . - pexe_try_swap

/* The kernel's entry points, one for each slot. This thread can hold a lock only if the signal
 * interrupted pexe_try_swap, or interrupted this code before it could release one. In those cases
 * it blocks signals, and calls pexe_recover_swap. */
    .type pexe_handler_entries, %function
LABEL(pexe_handler_entries)
    .cfi_startproc
    .set .Lslot, 0
    .rept HANDLER_SLOT_COUNT
    b .Lenter_handler
     li $a3, .Lslot
    .set .Lslot, .Lslot + 1
    .endr
.Lenter_handler:
    move $s0, $a2
LABEL(pexe_handler_context_saved)
    lw $t0, UCONTEXT_PC($a2)
    lui $t1, %hi(pexe_try_swap)
    addiu $t1, %lo(pexe_try_swap)
    subu $t0, $t1
    sltiu $t0, $t0, %lo(.Lrecovery_size)
    bnez $t0, 1f
     move $s1, $a0
    j pexe_run_handler
     nop
1:  move $s2, $a1
    move $s4, $a3
    move $s3, $ra
    .cfi_register $ra, $s3
    addiu $sp, -48
    .cfi_adjust_cfa_offset 48
    li $t0, -1
    .irp offset, 16, 20, 24, 28
    sw $t0, \offset($sp)
    .endr
    li $a0, BLOCK_OPERATION
    addiu $a1, $sp, 16
    addiu $a2, $sp, 32
    li $a3, 16
    li $v0, __NR_rt_sigprocmask
    syscall
LABEL(pexe_handler_signals_blocked)
    .set .Lrecovery_size, . - pexe_try_swap
    move $a0, $s0
    jal pexe_recover_swap
     addiu $a1, $sp, 32
    move $a0, $s1
    move $a1, $s2
    move $a2, $s0
    move $a3, $s4
    move $ra, $s3
    j pexe_run_handler
     addiu $sp, 48
END(pexe_handler_entries)

/* The exits of pexe_try_swap, which are outside the range that may hold a lock. */
    .cfi_startproc
LABEL(pexe_swap_succeeded)
    sync
    jr $ra
     li $v0, 1
LABEL(pexe_swap_failed)
    jr $ra
     move $v0, $zero
    .cfi_endproc
