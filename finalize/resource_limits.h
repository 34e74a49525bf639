/* A small input can require any amount of memory or CPU time. Exceeding either limit ends the
 * command with a message and EXIT_BAD_INPUT. */
#pragma once

#include <stddef.h>

/* Arranges the message for an inherited CPU time limit. Call it before any other work. */
void watch_cpu_limit(void);
/* Sets each limit that was not inherited, in proportion to `input_size`. */
void set_default_limits(const char *input_name, size_t input_size);
/* Reports a failed allocation, with the limit in force. It is safe in a signal handler. */
[[noreturn]] void fail_out_of_memory(void);
