/* Builds pexe-ld's command line: the user's inputs between the SDK's start file and libraries. */
#include <string.h>

#include "frontend/arguments.h"
#include "frontend/driver/job.h"
#include "support/base/containers.h"
#include "support/os/file.h"

const char **library_search_path(const struct job *job)
{
    const char **directories = nullptr;
    append_list(&directories, job->library_directories);
    const char *variable = getenv("LIBRARY_PATH");
    for (char *rest = variable && *variable ? format_string("%s", variable) : nullptr; rest;) {
        const char *directory = strsep(&rest, ":");
        arrput(directories, *directory ? directory : ".");
    }
    arrput(directories, format_string("%s/lib", job->sysroot));
    return directories;
}

bool link_inputs(const struct job *job)
{
    bool is_partial = has_option(job, "-r");
    bool is_library = has_option(job, "-shared --shared");
    const char **command = nullptr;
    append_arguments(&command, get_installed_path("bin/pexe-ld"),
                     format_string("--sysroot=%s", job->sysroot), "-o",
                     job->output ? job->output : "a.out", nullptr);
    if (is_partial || is_library)
        arrput(command, is_partial ? "-r" : "-shared");
    if (has_option(job, "-static --static -static-pie"))
        arrput(command, "-Bstatic");
    if (has_option(job, "-s"))
        arrput(command, "--strip-debug");
    if (asks_for_optimisation(job))
        arrput(command, "-O2");
    const char **directories = library_search_path(job);
    for (size_t i = 0; i < arrlenu(directories); i++)
        arrput(command, format_string("-L%s", directories[i]));
    arrfree(directories);
    /* Last, the host's own: -lz can then say what is wrong with its libz, and CMake, which reads
     * this line, can find a libm. pexe-env keeps a build away from the host altogether. */
    if (!getenv("PEXE_PREFIX"))
        arrput(command, "-L/usr/lib/" HOST_MULTIARCH);

    if (!is_partial && !is_library && !has_option(job, "-nostdlib -nostartfiles"))
        arrput(command, format_string("%s/lib/crt1.o", job->sysroot));
    for (size_t i = 0; i < arrlenu(job->inputs); i++)
        arrput(command, job->inputs[i].text);
    if (!is_partial && !has_option(job, "-nostdlib -nodefaultlibs")) {
        if (job->is_cxx && !has_option(job, "-nostdlib++"))
            append_arguments(&command, "-lc++", "-lc++abi", nullptr);
        if (!has_option(job, "-nolibc"))
            arrput(command, "-lc");
    }

    if (has_option(job, "-v --verbose -###"))
        print_list(command);
    return has_option(job, "-###") || run_list(command) == 0;
}
