/* How the stack protector and _FORTIFY_SOURCE end a program. The messages are glibc's. A program
 * may define either function itself. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "syscall.h"

/* Memory is corrupt, so this avoids stdio, and cancellation points. */
static _Noreturn void abort_with_message(const char *message)
{
    __syscall(SYS_write, STDERR_FILENO, message, strlen(message));
    abort();
}

weak _Noreturn void __stack_chk_fail(void)
{
    abort_with_message("*** stack smashing detected ***: terminated\n");
}

weak _Noreturn void __chk_fail(void)
{
    abort_with_message("*** buffer overflow detected ***: terminated\n");
}
