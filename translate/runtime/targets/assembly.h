/* For the assembly files. Each function has its own section, so that the linker can drop it. */
#pragma once

#include <asm/errno.h>
#include <asm/unistd.h>

/* clang-format off */
#define LABEL(name) .globl name; name:
#define FUNCTION(name) \
    .section .text.name, "ax", %progbits; .p2align 4; .type name, %function; LABEL(name) \
    .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name

.cfi_sections .debug_frame
.section .note.GNU-stack, "", %progbits
    /* clang-format on */
