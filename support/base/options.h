/* Command-line parsing with argp, which also implements --help and --version. */
#pragma once

#include <argp.h>

/* Options and operands reach the parser in the order given. Exits on a usage error. */
void parse_options(const struct argp *parser, int argc, char **argv, void *settings);
/* Stores `operand` in `*input`. Exits with an error if `*input` is already set. */
void set_input_operand(const char **input, const char *operand);
