/* Usage: interpret-module APP.pexe
 * Runs a pexe in the reference interpreter, with the program's output and exit status. A trap gives
 * status 132, as SIGILL does in a shell. Undefined behaviour gives 124, and what the interpreter
 * does not support 125, each with a message. */
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "tests/backend/interpreter/interpreter.h"
#include "tests/tools/forge.h"

enum { STATUS_UNDEFINED = 124, STATUS_UNSUPPORTED = 125, MAX_STEPS = 50'000'000 };

int main(int argc, char **argv)
{
    if (argc != 2)
        fail("usage: interpret-module APP.pexe");
    struct loaded_pexe pexe;
    load_whole_pexe(&pexe, argv[1]);
    struct run_result result = interpret_in_several_layouts(&pexe.reader.module, MAX_STEPS);
    unload_pexe(&pexe);
    if (result.output)
        fwrite(result.output, 1, arrlenu(result.output), stdout);
    fflush(stdout);
    arrfree(result.output);
    if (result.outcome <= RUN_TRAPPED)
        return result.exit_status;
    report_error("%s: %s", result.outcome == RUN_UNDEFINED ? "undefined behaviour" : "unsupported",
                 result.message);
    return result.outcome == RUN_UNDEFINED ? STATUS_UNDEFINED : STATUS_UNSUPPORTED;
}
