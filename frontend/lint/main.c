/* pexe-lint: reports what will not port. */
#include <clang-c/CXCompilationDatabase.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontend/arguments.h"
#include "frontend/driver/clang_flags.h"
#include "frontend/lint/lint.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/options.h"
#include "support/base/strings.h"
#include "support/os/progress.h"

#define DATABASE_NAME "compile_commands.json"

struct settings {
    const char **paths;
    const char **flags;
};

/* A compiler's command line and the folder to run it in. */
struct compilation {
    const char *folder;
    const char **arguments;
};

static void check_source(CXIndex index, const struct job *job, const struct input *input)
{
    const char **command = begin_clang_command(job);
    request_diagnostics(&command);
    add_source(&command, job, input);
    CXTranslationUnit unit;
    if (clang_parseTranslationUnit2FullArgv(
            index, nullptr, command, (int)arrlenu(command), nullptr, 0,
            CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing, &unit)) {
        report_in_file(input->text, 0, 0, CHECK_COMPILES, "clang cannot read this as C or C++");
    } else {
        check_conditionals(unit);
        check_syntax_tree(unit);
        check_diagnostics(unit);
        clang_disposeTranslationUnit(unit);
    }
    arrfree(command);
}

/* Drops the flags that would write a file, or change which warnings clang gives. */
static void drop_reporting_flags(struct job *job)
{
    const char **kept = nullptr;
    for (size_t i = 0; i < arrlenu(job->compiler_flags); i++) {
        const char *flag = job->compiler_flags[i];
        if (matches_any(flag, "-M[FJQT] --serialize-diagnostics"))
            i++;
        else if (!matches_any(flag, "-M* -W* -w -pedantic*") || has_prefix(flag, "-Wp,-D"))
            arrput(kept, flag);
    }
    job->compiler_flags = kept;
}

static void check_compilation(CXIndex index, const struct compilation *compilation, size_t number,
                              size_t total)
{
    if (chdir(compilation->folder) != 0)
        fail_with_errno("cannot enter %s", compilation->folder);
    const char **arguments = compilation->arguments;
    struct job job = parse_command_line((int)arrlenu(arguments), arguments,
                                        strstr(arguments[0], "++") != nullptr);
    if (!job.inputs)
        fail("%s: the command '%s' names no source", compilation->folder, arguments[0]);
    drop_reporting_flags(&job);
    for (size_t i = 0; i < arrlenu(job.inputs); i++) {
        const struct input *input = &job.inputs[i];
        if (input->kind == INPUT_LINKER_ARGUMENT)
            continue;
        if (access(input->text, R_OK) != 0)
            fail_with_errno("cannot read %s", input->text);
        show_progress("source %zu of %zu", number, total);
        if (job.rejections)
            report_in_file(input->text, 0, 0, CHECK_CPU_OPTION, job.rejections[0]);
        if (input->kind == INPUT_ASSEMBLY)
            report_in_file(input->text, 1, 1, CHECK_ASSEMBLY, "assembly source is not portable");
        else
            check_source(index, &job, input);
    }
}

static void read_database(struct compilation **compilations, const char *folder,
                          const char *const *flags)
{
    const char *path = format_string("%s/" DATABASE_NAME, folder);
    if (access(path, R_OK) != 0)
        fail_with_errno("cannot read %s", path);
    CXCompilationDatabase_Error error;
    CXCompilationDatabase database = clang_CompilationDatabase_fromDirectory(folder, &error);
    if (error)
        fail("%s: not a compilation database", path);
    CXCompileCommands commands = clang_CompilationDatabase_getAllCompileCommands(database);
    for (unsigned i = 0; i < clang_CompileCommands_getSize(commands); i++) {
        CXCompileCommand command = clang_CompileCommands_getCommand(commands, i);
        const char *own_folder = take_text(clang_CompileCommand_getDirectory(command));
        struct compilation compilation = {
            .folder = *own_folder == '/' ? own_folder : format_string("%s/%s", folder, own_folder)};
        for (unsigned j = 0; j < clang_CompileCommand_getNumArgs(command); j++)
            arrput(compilation.arguments, take_text(clang_CompileCommand_getArg(command, j)));
        if (!compilation.arguments)
            fail("%s: an entry has no command", path);
        append_list(&compilation.arguments, flags);
        arrput(*compilations, compilation);
    }
    clang_CompileCommands_dispose(commands);
    clang_CompilationDatabase_dispose(database);
}

static struct compilation *list_compilations(const struct settings *settings)
{
    struct compilation *compilations = nullptr;
    const char *here = get_current_dir_name();
    if (!here)
        fail_with_errno("cannot find the current folder");
    for (size_t i = 0; i < arrlenu(settings->paths); i++) {
        const char *path = settings->paths[i];
        struct stat status;
        if (stat(path, &status) != 0)
            fail_with_errno("cannot read %s", path);
        char *absolute =
            *path == '/' ? format_string("%s", path) : format_string("%s/%s", here, path);
        if (strcmp(basename(path), DATABASE_NAME) == 0) {
            *strrchr(absolute, '/') = 0;
        } else if (!S_ISDIR(status.st_mode)) {
            struct compilation compilation = {.folder = here};
            arrput(compilation.arguments, "cc");
            append_list(&compilation.arguments, settings->flags);
            arrput(compilation.arguments, path);
            arrput(compilations, compilation);
            continue;
        }
        read_database(&compilations, absolute, settings->flags);
    }
    return compilations;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct settings *settings = state->input;
    switch (key) {
    case 'I':
    case 'D':
    case 'U': arrput(settings->flags, format_string("-%c%s", key, argument)); break;
    case 'p': arrput(settings->paths, argument); break;
    case ARGP_KEY_ARG:
        append_arguments(state->quoted ? &settings->flags : &settings->paths, argument, nullptr);
        break;
    case ARGP_KEY_END:
        if (!settings->paths)
            argp_error(state, "give a source or a " DATABASE_NAME);
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

int main(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"project", 'p', "DIR", 0, "Check every source in DIR/" DATABASE_NAME, 0},
        {nullptr, 'I', "DIR", 0, "Search DIR for headers", 0},
        {nullptr, 'D', "NAME[=VALUE]", 0, "Define a macro", 0},
        {nullptr, 'U', "NAME", 0, "Undefine a macro", 0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "FILE... [-- COMPILER-OPTION...]",
        .doc = "Report C and C++ that will not port to a pexe.\v"
               "A FILE is a source or a " DATABASE_NAME ". The checks find assembly, CPU "
               "intrinsics and options, an #if on the CPU with no fallback, assumptions that long "
               "or a pointer has 8 bytes, dlopen, and reliance on a wide long double. The exit "
               "status is 1 if there is any finding.",
    };
    struct settings settings = {0};
    parse_options(&parser, argc, argv, &settings);
    struct compilation *compilations = list_compilations(&settings);
    CXIndex index = clang_createIndex(false, false);
    for (size_t i = 0; i < arrlenu(compilations); i++)
        check_compilation(index, &compilations[i], i + 1, arrlenu(compilations));
    clang_disposeIndex(index);
    return count_findings() ? EXIT_BAD_INPUT : EXIT_SUCCESS;
}
