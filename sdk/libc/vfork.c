#define _GNU_SOURCE
#include <unistd.h>

#include "syscall.h"

/* The child would overwrite a frame of this function before the parent returned from it. */
__attribute__((always_inline, returns_twice)) pid_t vfork(void)
{
    return __syscall_ret(__pexe_vfork());
}
