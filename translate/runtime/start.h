/* What the kernel told the process when it started. */
#pragma once

#include "translate/runtime/kernel.h"

extern size_t page_size;
extern const void *vdso_image; /* nullptr if there is none. */

/* The addresses of the argument strings, the environment strings that follow, and their end. */
struct process_strings {
    word arguments, environment, end;
};

/* Makes a 64-bit kernel report these strings in /proc, if it allows that. */
void redirect_process_strings(const struct process_strings *strings, word stack);
