/* Non-local jumps. The primitive returns twice into its caller's frame, so the functions that
 * call it have to be inlined. */
#include <setjmp.h>
#include <signal.h>

#include "syscall.h"

#define INLINED weak __attribute__((always_inline, returns_twice))

INLINED int setjmp(jmp_buf buffer)
{
    buffer->__fl = 0;
    return __pexe_setjmp(buffer->__jb);
}

INLINED int _setjmp(jmp_buf buffer)
{
    buffer->__fl = 0;
    return __pexe_setjmp(buffer->__jb);
}

INLINED int sigsetjmp(sigjmp_buf buffer, int saves_mask)
{
    buffer->__fl = saves_mask;
    if (saves_mask)
        __syscall(SYS_rt_sigprocmask, SIG_SETMASK, 0, buffer->__ss, _NSIG / 8);
    return __pexe_setjmp(buffer->__jb);
}

static _Noreturn void jump(jmp_buf buffer, int value)
{
    if (buffer->__fl)
        __syscall(SYS_rt_sigprocmask, SIG_SETMASK, buffer->__ss, 0, _NSIG / 8);
    __pexe_longjmp(buffer->__jb, value ? value : 1);
}

weak_alias(jump, longjmp);
weak_alias(jump, _longjmp);
weak_alias(jump, siglongjmp);
