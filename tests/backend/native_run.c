#include "tests/backend/native_run.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/base/memory.h"
#include "support/os/process.h"
#include "support/os/temporary.h"

enum { TRANSLATION_CPU_SECONDS = 120, RUN_CPU_SECONDS = 10, MAX_OUTPUT_SIZE = 1 << 28 };

static int run_script(char *script, const char *input, const char *output)
{
    int status = run_command((const char *[]){"sh", "-c", script, "sh", input, output, nullptr});
    free(script);
    return status;
}

struct native_run run_natively(const char *pexe_path, const char *configuration, bool is_quiet)
{
    static const char *executable, *output;
    if (!executable) {
        executable = make_temporary_name("");
        output = make_temporary_name(".out");
    }
    int options_length = (int)strcspn(configuration, ":");
    const char *emulator = configuration + options_length + (configuration[options_length] == ':');
    const char *prologue = is_quiet ? "exec 2>/dev/null; ulimit -c 0" : "ulimit -c 0";
    struct native_run run = {};
    run.status =
        run_script(format_string("%s; ulimit -t %d; pexe-translate \"$1\" -o \"$2\" %.*s; exit",
                                 prologue, TRANSLATION_CPU_SECONDS, options_length, configuration),
                   pexe_path, executable);
    if (run.status)
        return run;
    run.is_translated = true;
    run.status =
        run_script(format_string("%s; ulimit -t %d; ulimit -f %d; %s \"$1\" >\"$2\"; exit",
                                 prologue, RUN_CPU_SECONDS, MAX_OUTPUT_SIZE / 1024, emulator),
                   executable, output);
    run.output = read_file(output, MAX_OUTPUT_SIZE);
    unlink(executable);
    unlink(output);
    return run;
}
