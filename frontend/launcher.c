/* The start of every linked file. It executes the cached translation, which the finalizer and
 * the translator produce on the first run. The program inherits the process state unchanged. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "frontend/launch.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/cache/cache.h"
#include "support/os/process.h"
#include "support/os/temporary.h"
#include "translate/target/host.h"

/* Shells use this status for a command that was found but could not start. */
enum { EXIT_CANNOT_START = 126 };

/* pexe-ld fills these in. `launch` is not const, so that the compiler reads it. */
__attribute__((section(BITCODE_SECTION), used, retain)) static const char bitcode[] = "";
__attribute__((section(LAUNCH_SECTION), used)) struct launch launch;

struct toolchain {
    char *finalizer, *translator;
    char *key;
};

/* Falls back to PATH if the installation has moved since the link. */
static char *find_command(const char *name)
{
    const char *search_path = secure_getenv("PATH");
    char *directories = format_string("%s", search_path ? search_path : "");
    char *remaining = directories;
    for (const char *directory = launch.commands; directory; directory = strsep(&remaining, ":")) {
        char *path = format_string("%s/%s", directory, name);
        if (directory[0] == '/' && access(path, X_OK) == 0) {
            free(directories);
            return path;
        }
        free(path);
    }
    report_error("cannot find %s in %s or on PATH", name, launch.commands);
    exit(EXIT_CANNOT_START);
}

static struct toolchain find_toolchain(void)
{
    struct toolchain toolchain = {.finalizer = find_command("pexe-finalize"),
                                  .translator = find_command("pexe-translate")};
    const char *const tools[] = {toolchain.finalizer, toolchain.translator};
    char *machine = describe_machine_and_tools(detect_host_features(), tools, COUNT_OF(tools));
    toolchain.key = format_string("%s-%d-%zx", launch.module.text, launch.optimise,
                                  stbds_hash_bytes(machine, strlen(machine), 0));
    free(machine);
    return toolchain;
}

static void run_tool(const char *tool, const char *input, const char *output)
{
    const char *const command[] = {tool,   launch.optimise ? "-O2" : "-O0", input, "-o", output,
                                   nullptr};
    if (run_command(command) != 0)
        exit(EXIT_CANNOT_START); /* The tool has printed the error. */
}

static void finalize_and_translate(const char *path, void *context)
{
    const struct toolchain *toolchain = context;
    /* The linked file may have been replaced or removed since it started. */
    int linked_file = open("/proc/self/exe", O_RDONLY);
    if (linked_file < 0)
        fail_with_errno("cannot read %s", program_invocation_name);
    /* The environment is meant for the program: LD_PRELOAD or TMPDIR could break the tools. */
    clearenv();
    setenv("TMPDIR", ".", true);
    const char *pexe = make_temporary_file(".pexe");
    run_tool(toolchain->finalizer, format_string("/proc/self/fd/%d", linked_file), pexe);
    run_tool(toolchain->translator, pexe, path);
}

int main(int, char **argv)
{
    constexpr size_t PROCESS_NAME_SIZE = 16;
    char process_name[PROCESS_NAME_SIZE] = "";
    prctl(PR_GET_NAME, process_name);
    struct toolchain toolchain = find_toolchain();
    exec_from_cache((struct cache_request){toolchain.key, process_name, argv,
                                           finalize_and_translate, &toolchain});
    return EXIT_CANNOT_START;
}
