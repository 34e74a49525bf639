#include "translate/runtime/targets/assembly.h"

FUNCTION(_start)
    .cfi_undefined %rip
    xor %ebp, %ebp
    mov %rsp, %rdi
    and $-16, %rsp
    call pexe_start
END(_start)

FUNCTION(pexe_call_on_stack)
    .cfi_undefined %rip
    xor %ebp, %ebp
    and $-16, %rdx
    mov %rdx, %rsp
    call *%rsi
    ud2
END(pexe_call_on_stack)

/* The registers are set for the system call, and %rcx points at the flag. */
FUNCTION(pexe_cancel_begin)
    cmpl $0, (%rcx)
    jne pexe_cancelled
    syscall
LABEL(pexe_cancel_end)
    ret
LABEL(pexe_cancelled)
    mov $-EINTR, %rax
    ret
END(pexe_cancel_begin)

FUNCTION(pexe_start_thread)
    mov %rcx, %r10
    mov $__NR_clone, %eax
    syscall
    test %eax, %eax
    jz 1f
    ret
1:  .cfi_undefined %rip
    xor %ebp, %ebp
    mov 8(%rsp), %rdi
    call *(%rsp)
    ud2
END(pexe_start_thread)

/* The child will overwrite the stack, so the return address is saved in a register. */
FUNCTION(pexe_vfork)
    pop %rdx
    .cfi_adjust_cfa_offset -8
    .cfi_register %rip, %rdx
    mov $__NR_vfork, %eax
    syscall
    push %rdx
    .cfi_adjust_cfa_offset 8
    mov %rax, %rdi
    jmp pexe_finish_vfork
END(pexe_vfork)

/* Debuggers recognize a signal frame by this name and these bytes. */
    .section .string.__restore_rt, "ax", %progbits
    nop
LABEL(__restore_rt)
    mov $__NR_rt_sigreturn, %rax
    syscall

FUNCTION(pexe_setjmp)
    mov %edi, %edi
    mov %rbx, (%rdi)
    mov %rbp, 8(%rdi)
    mov %r12, 16(%rdi)
    mov %r13, 24(%rdi)
    mov %r14, 32(%rdi)
    mov %r15, 40(%rdi)
    lea 8(%rsp), %rdx
    mov %rdx, 48(%rdi)
    mov (%rsp), %rdx
    mov %rdx, 56(%rdi)
    xor %eax, %eax
    ret
END(pexe_setjmp)

FUNCTION(pexe_longjmp)
    mov %edi, %edi
    xor %eax, %eax
    cmp $1, %esi
    adc %esi, %eax
    mov (%rdi), %rbx
    mov 8(%rdi), %rbp
    mov 16(%rdi), %r12
    mov 24(%rdi), %r13
    mov 32(%rdi), %r14
    mov 40(%rdi), %r15
    mov 56(%rdi), %rdx
    mov 48(%rdi), %rsp
    jmp *%rdx
END(pexe_longjmp)

FUNCTION(pexe_trap)
    ud2
END(pexe_trap)
