/* The primitives that are written in C, and the assembly that they call. Addresses are taken as
 * words, since x32 code leaves the upper half of a stack argument undefined. */
#pragma once

#include "translate/runtime/kernel.h"

int32_t pexe_syscall(word cancel, word number, WORDS_6);
int32_t pexe_interrupt_syscall(word context);
int32_t pexe_set_thread_pointer(word thread_pointer);
int32_t pexe_clone(word entry, word stack, word flags, word argument, word parent_tid, word tls,
                   word child_tid);
[[noreturn]] void pexe_unmap_and_exit(word address, word size);
int32_t pexe_set_robust_list(word head, word futex_offset);
int32_t pexe_data_folder(word buffer, word size);
[[noreturn]] void pexe_divide_error(void);

/* Defined by the program. */
[[noreturn]] void pexe_entry(void *info);

/* Defined in each target's assembly file. */
[[noreturn]] void pexe_trap(void);
[[noreturn]] void pexe_call_on_stack(void *argument, void (*function)(void *), void *stack_top);
/* Makes the clone system call. The child finds a function and its argument at the top of its
 * stack, as two native pointers. */
long pexe_start_thread(long flags, long stack, long parent_tid, long fourth, long fifth);
void __restore_rt(void);
/* A cancellable call tests its flag at the first, and has finished at the second. */
extern const char pexe_cancel_begin[], pexe_cancel_end[], pexe_cancelled[];

/* Called from the assembly. */
[[noreturn]] void pexe_start(unsigned long *kernel_stack);
int32_t pexe_finish_vfork(long result);
extern const long pexe_vfork_flags;
