/* Shared by thread creation and process creation. */
#pragma once

#include "translate/runtime/syscalls/constants.h"

/* The low byte is the signal that the parent gets when the child ends. */
INLINE word to_native_clone_flags(word flags)
{
    return (flags & ~CSIGNAL) | convert_signal(flags & CSIGNAL, TO_NATIVE);
}
