/* What build systems ask a compiler about itself. */
#include <llvm/Config/llvm-config.h>
#include <string.h>
#include <unistd.h>

#include "frontend/driver/clang_flags.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"
#include "support/os/file.h"
#include "support/os/process.h"

static const char help[] =
    "The options are gcc's, as clang reads them. Objects are LLVM bitcode. A linked\n"
    "file runs as it is on this machine, and is what pexe-finalize takes.\n\n"
    "  -c                 Compile, but do not link\n"
    "  -S                 Compile to LLVM's text form\n"
    "  -E                 Preprocess only\n"
    "  -o FILE            Write the output to FILE\n"
    "  -x LANGUAGE        Read the inputs that follow as LANGUAGE\n"
    "  -O0, -O2           Choose how much to optimise\n"
    "  -g                 Keep debug information\n"
    "  -I DIR, -L DIR     Search DIR for headers, or for libraries\n"
    "  -l NAME            Link libNAME.so or libNAME.a\n"
    "  -shared            Make a library that programs then link statically\n"
    "  -r                 Merge objects into one object\n"
    "  -Wl,OPTION         Pass OPTION to pexe-ld\n"
    "  @FILE              Read more arguments from FILE\n"
    "  -v                 Show the commands that are run\n"
    "      --help         Give this help list\n"
    "      --version      Print the version\n\n"
    "Options for one CPU, such as -march and -msse4.2, are rejected, and so is\n"
    "assembly. Options that lay out native code, such as -fPIC and -flto, are\n"
    "accepted and have no effect.\n";

static const struct {
    const char *options, *answer;
} fixed_answers[] = {
    {"-dumpmachine *-print-target-triple *-print-effective-triple *-print-multiarch",
     PORTABLE_TRIPLE},
    {"-dumpversion -dumpfullversion", LLVM_VERSION_STRING},
    {"*-print-multi-directory *-print-multi-os-directory", "."},
    {"*-print-multi-lib", ".;"},
};

static const char *command_name(const struct job *job)
{
    return job->is_cxx ? "pexe-c++" : "pexe-cc";
}

/* Build systems take the first number for the compiler's version, and choose flags by it. */
void print_driver_version(const struct job *job, bool on_standard_error)
{
    fprintf(on_standard_error ? stderr : stdout,
            "%s, clang version " LLVM_VERSION_STRING " (" PACKAGE_STRING ")\n"
            "Target: " PORTABLE_TRIPLE "\nThread model: posix\n",
            command_name(job));
}

static void print_search_directories(const struct job *job)
{
    printf("install: %s/\nprograms: =%s\nlibraries: ", get_installed_path("lib/pexe"),
           get_installed_path("bin"));
    const char **directories = library_search_path(job);
    for (size_t i = 0; i < arrlenu(directories); i++)
        printf("%c%s", i ? ':' : '=', directories[i]);
    putchar('\n');
    arrfree(directories);
}

static const char *find_library_file(const struct job *job, const char *name)
{
    const char **directories = library_search_path(job);
    for (size_t i = 0; i < arrlenu(directories); i++) {
        const char *path = format_string("%s/%s", directories[i], name);
        if (access(path, F_OK) == 0)
            return path;
    }
    return name;
}

static const char *find_program(const char *name)
{
    return matches_any(name, "ld ar nm ranlib")
        ? get_installed_path(format_string("bin/pexe-%s", name))
        : name;
}

static bool answer(const struct job *job, const char *option)
{
    if (!matches_any(option, "--help --version -dump* -print-* --print-*"))
        return false;
    for (size_t i = 0; i < COUNT_OF(fixed_answers); i++) {
        if (matches_any(option, fixed_answers[i].options)) {
            puts(fixed_answers[i].answer);
            return true;
        }
    }
    if (strcmp(option, "--help") == 0)
        printf("Usage: %s [OPTION...] FILE...\nCompile and link %s for the portable machine.\n\n%s",
               command_name(job), job->is_cxx ? "C++" : "C", help);
    else if (strcmp(option, "--version") == 0)
        print_driver_version(job, false);
    else if (has_suffix(option, "-print-search-dirs"))
        print_search_directories(job);
    else if (has_suffix(option, "-print-sysroot"))
        puts(job->sysroot);
    else if (has_suffix(option, "-print-libgcc-file-name"))
        puts(find_library_file(job, "libc.a"));
    else if (matches_any(option, "*-print-prog-name=*"))
        puts(find_program(strchr(option, '=') + 1));
    else if (matches_any(option, "*-print-file-name=*") && !has_suffix(option, "=include"))
        puts(find_library_file(job, strchr(option, '=') + 1));
    else if (has_prefix(option, "-dump"))
        return false;
    else
        exec_command(LLVM_BINDIR "/clang",
                     (const char *[]){"clang", "--target=" PORTABLE_TRIPLE, option, nullptr});
    return true;
}

bool answer_query(const struct job *job)
{
    for (size_t i = 0; i < arrlenu(job->options); i++) {
        if (!answer(job, job->options[i]))
            continue;
        if (fflush(stdout) != 0)
            fail_with_errno("cannot write to standard output");
        return true;
    }
    return false;
}
