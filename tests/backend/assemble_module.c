/* Usage: assemble-module IN.txt OUT.pexe
 * Makes a pexe from the output of `pexe-inspect -d`, or from such text written by hand. */
#include "abi/verify.h"
#include "support/base/containers.h"
#include "support/base/strings.h"
#include "tests/backend/assembler/assembler.h"
#include "tests/tools/forge.h"

/* The description that pexe-inspect prints first ends at an empty line. Line numbers are kept. */
static void erase_description(char *text)
{
    if (!memmem(text, strcspn(text, "\n"), ": valid pexe", strlen(": valid pexe")))
        return;
    for (; *text && !has_prefix(text, "\n\n") && !has_prefix(text, "\n\r\n"); text++)
        *text = *text == '\n' ? '\n' : ' ';
}

int main(int argc, char **argv)
{
    if (argc != 3)
        fail("usage: assemble-module IN.txt OUT.pexe");
    static struct module module;
    struct bytes file = read_file(argv[1], INT32_MAX);
    char *text = (char *)skip_byte_order_mark((char *)file.data);
    erase_description(text);
    assemble_module(&module, argv[1], text);
    struct validation_error error = {};
    if (!verify_module(&module, &error))
        fail_validation(argv[1], &error);
    save_module(&module, argv[2]);
    free_module(&module);
    free(file.data);
    return 0;
}
