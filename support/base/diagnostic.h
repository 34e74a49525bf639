/* Messages on standard error. Bad input and internal errors have different exit statuses. */
#pragma once

#include <stdio.h>

enum exit_status { EXIT_BAD_INPUT = 1, EXIT_BUG = 70 };

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* Each prints one line, "COMMAND: error: MESSAGE" or the like. */
PRINTF_LIKE(1) void report_error(const char *format, ...);
PRINTF_LIKE(1) void report_warning(const char *format, ...);
PRINTF_LIKE(1) void report_note(const char *format, ...);
[[noreturn]] PRINTF_LIKE(1) void fail(const char *format, ...);
[[noreturn]] PRINTF_LIKE(1) void bug(const char *format, ...);
/* Like fail, followed by strerror(errno). */
[[noreturn]] PRINTF_LIKE(1) void fail_with_errno(const char *format, ...);

/* Prints an untrusted string. Control characters and bytes that are not UTF-8 become \xNN, and
 * characters that reorder or hide text become \uNNNN. */
void print_escaped(FILE *stream, const char *string);
