/* Running other commands, without a shell. `arguments` is null-terminated. */
#pragma once

/* Returns the exit status. Fails if the command cannot start or a signal terminates it. */
int run_command(const char *const arguments[]);
/* Returns the status as waitpid does, also if a signal terminates the command. */
int run_command_with_stderr(const char *const arguments[], int stderr_descriptor);
[[noreturn]] void exec_command(const char *path, const char *const arguments[]);
