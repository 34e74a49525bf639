#include "block.h"

#include <unistd.h>

#include "syscall.h"

[[gnu::noinline]] void __fail_on_invalid_block(void)
{
    static const char message[] = "malloc: double free, invalid pointer or corrupt heap\n";
    __syscall(SYS_write, STDERR_FILENO, message, sizeof message - 1);
    __pexe_trap();
}
