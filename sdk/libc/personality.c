#include "primitives.h"

/* clang names this in C functions that have cleanups. The finalizer replaces what it would do. */
void __gcc_personality_v0(void)
{
    __pexe_trap();
}
