/* Where a program starts. */
#include <unistd.h>

#include "start.h"

int main(int argc, char **argv, char **envp);

/* The optimiser takes the thread pointer for a constant, so no code that reads it may share a
 * function with the code that sets it. */
__attribute__((noinline)) static _Noreturn void run_program(int argc, char **argv)
{
    STOP_EXCEPTIONS;
    __finish_libc_start();
    __pexe_run_constructors(argc, argv, __environ);
    /* A function of its own, for debuggers and profilers. */
    int status;
    [[clang::noinline]] status = main(argc, argv, __environ);
    exit(status);
}

_Noreturn void _start(long *words)
{
    int argc = words[0];
    char **argv = (char **)&words[1];
    __start_libc(argv[0], argv + argc + 1);
    run_program(argc, argv);
}
