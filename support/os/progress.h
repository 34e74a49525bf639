/* A status line on standard error. It appears after one second, and only if the process is in the
 * foreground of a terminal. */
#pragma once

/* Thread-safe. The message is printed unescaped, so it must be ASCII and contain no user input. */
__attribute__((format(printf, 1, 2))) void show_progress(const char *format, ...);
/* Erases the line until the next call of show_progress. It is also erased at exit. */
void hide_progress(void);
