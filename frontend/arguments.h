/* Argument lists, as stb_ds arrays, and the response files that may hold them. */
#pragma once

/* Appends up to the first null. */
__attribute__((sentinel)) void append_arguments(const char ***list, ...);
void append_list(const char ***list, const char *const *more);

/* Appends the argument or, for @FILE, what that file holds, by gcc's rules. */
void append_expanded(const char ***list, const char *argument);

/* Runs a command that reads response files, through one if the list is long. Frees the list and
 * returns the exit status. */
int run_list(const char **list);
/* Writes the list as a line that a shell would read back. */
void print_list(const char *const *list);
