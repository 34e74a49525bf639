/* Translating a pexe with the real command, and running the result. */
#pragma once

#include "support/os/file.h"

struct native_run {
    bool is_translated;
    int status;          /* As a shell reports it: 128 plus the number of a fatal signal. */
    struct bytes output; /* To be freed. */
};

/* `configuration` is "OPTIONS" or "OPTIONS : EMULATOR", in shell words: the options of
 * pexe-translate, which is found in PATH, and the command that runs the executable. With
 * `is_quiet`, neither writes to standard error. */
struct native_run run_natively(const char *pexe_path, const char *configuration, bool is_quiet);
