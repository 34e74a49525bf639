/* A crash ends the command as any other error does: with one message, an exit status, and no
 * temporary files. */
#pragma once

#include "support/base/diagnostic.h"

/* Prints the message and returns the exit status. It runs in a signal handler, so it must not
 * allocate. */
typedef enum exit_status crash_reporter(int signal_number);

/* Call it before any temporary file is made. A sanitizer's own handlers stay in place. */
void install_crash_handler(crash_reporter *report);
/* For each further thread, so that its stack overflow is reported too. */
void install_crash_stack(void);
