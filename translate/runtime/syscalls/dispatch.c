/* System calls whose number is known only at run time. Linking this links every conversion. */
#include "translate/runtime/primitives.h"

#define PASS_FIRST_OF_SYSCALL_NOT_CANCELLABLE
#define PASS_FIRST_OF_SYSCALL_CANCELLABLE cancel,

int32_t pexe_syscall(word cancel, word number, WORDS_6)
{
    switch (number) {
#define SYSCALL(number, name, count, kind)                                                         \
    case number: return pexe_sys_##name(PASS_FIRST_OF_##kind PASS_WORDS_##count);
#include "abi/syscalls.def"
#undef SYSCALL
    default: return -PORTABLE_ENOSYS;
    }
}
