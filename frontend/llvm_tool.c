/* pexe-ar, pexe-ranlib and pexe-nm: LLVM's tools, which read bitcode, under our names. */
#include "support/os/process.h"

int main(int argc, char **argv)
{
    (void)argc;
    const char **arguments = (const char **)argv;
    arguments[0] = LLVM_BINDIR "/" LLVM_TOOL;
    exec_command(arguments[0], arguments);
}
