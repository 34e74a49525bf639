#include "support/base/options.h"

#include <errno.h>

#include "support/base/diagnostic.h"

static void print_version(FILE *stream, struct argp_state *state)
{
    /* Otherwise "pexe-finalize app -o app.pexe --version 2" would succeed and write nothing. */
    if (state->argc > 2)
        argp_error(state, "--version prints this command's version, and takes no other argument");
    fprintf(stream, "%s (%s) %s\n", state->name, PACKAGE_NAME, PACKAGE_VERSION);
}

void parse_options(const struct argp *parser, int argc, char **argv, void *settings)
{
    argp_program_version_hook = print_version;
    argp_err_exit_status = EXIT_BAD_INPUT;
    errno = argp_parse(parser, argc, argv, ARGP_IN_ORDER, nullptr, settings);
    if (errno)
        fail_with_errno("cannot parse the command line");
}

void set_input_operand(const char **input, const char *operand)
{
    if (*input)
        fail("one pexe at a time: '%s' follows '%s'", operand, *input);
    *input = operand;
}
