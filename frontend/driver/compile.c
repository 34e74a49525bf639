/* Runs clang. In place of its code generator our plugin checks that the module is portable and
 * writes it out, so a compilation loads LLVM only once. */
#include <string.h>
#include <unistd.h>

#include "frontend/arguments.h"
#include "frontend/driver/assembly.h"
#include "frontend/driver/clang_flags.h"
#include "frontend/plugin/protocol.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"
#include "support/llvm/metadata.h"
#include "support/os/file.h"
#include "support/os/temporary.h"

bool check_compiler_flags(const struct job *job)
{
    /* Most links carry only these, and need not wait for clang. */
    static const char surely_valid[] = "[!-]* -[DIOUWg]* -std=* -w -v -pthread -pedantic* "
                                       "-f*prefix-map=* -fvisibility* -f*strict-aliasing";
    bool needs_check = false;
    for (size_t i = 0; i < arrlenu(job->compiler_flags); i++)
        needs_check |= !matches_any(job->compiler_flags[i], surely_valid);
    if (!needs_check)
        return true;
    const char **command = begin_clang_command(job);
    append_arguments(&command, "-fdriver-only", "-fsyntax-only", "-w", "-xc", "/dev/null", nullptr);
    return run_list(command) == 0;
}

static const char *get_make_target(const struct job *job, const struct input *input)
{
    return job->output ? job->output : format_string("%s.o", get_stem(input->text));
}

static const char *path_beside(const char *target, const char *suffix)
{
    return format_string("%.*s%s.%s", (int)(basename(target) - target), target, get_stem(target),
                         suffix);
}

/* clang would name the rule and its file after its own output, which is not ours. */
static void name_dependencies(const char ***command, const struct job *job,
                              const struct input *input)
{
    if (!has_option(job, "-MD -MMD -Wp,-MD,* -Wp,-MMD,*"))
        return;
    if (!has_option(job, "-MT* -MQ* -Wp,*-M[TQ],*"))
        append_arguments(command, "-MQ", get_make_target(job, input), nullptr);
    if (!has_option(job, "-MF* -Wp,-MD,* -Wp,-MMD,*"))
        append_arguments(command, "-MF", path_beside(get_make_target(job, input), "d"), nullptr);
}

/* So it would these, and write /dev/null.json. */
static void name_side_files(const char ***command, const struct job *job, const struct input *input)
{
    static const struct {
        const char *asking_options, *naming_option, *suffix;
    } files[] = {
        {"-ftime-trace", "-ftime-trace=", "json"},
        {"-fmodule-output", "-fmodule-output=", "pcm"},
        {"-fsave-optimization-record* -foptimization-record-passes=*",
         "-foptimization-record-file=", "opt.yaml"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (has_option(job, files[i].asking_options)
            && !has_option(job, format_string("%s*", files[i].naming_option)))
            arrput(*command,
                   format_string("%s%s", files[i].naming_option,
                                 path_beside(get_make_target(job, input), files[i].suffix)));
}

/* clang deletes its output file after an error, so it writes a temporary file. */
bool run_clang_alone(const struct job *job, const struct input *input)
{
    const char **command = begin_clang_command(job);
    add_source(&command, job, input);
    const char *path = job->output;
    if (!path && input->kind == INPUT_HEADER && job->stage > STAGE_CHECK)
        path = format_string("%s.pch", input->text);
    if (!path)
        return run_list(command) == 0;
    bool writes_file = strcmp(path, "-") != 0
        && (job->stage == STAGE_PREPROCESS || !has_option(job, "-fsyntax-only"));
    if (!writes_file) {
        append_arguments(&command, "-o", path, nullptr);
        return run_list(command) == 0;
    }
    struct output output = begin_output(path);
    append_arguments(&command, "-o", output.temporary_path, nullptr);
    if (job->output && !has_option(job, "-M -MM"))
        name_dependencies(&command, job, input);
    if (run_list(command) != 0)
        return false;
    commit_output(&output, OUTPUT_DATA);
    return true;
}

/* Standard input may have to be read again, to explain a rejection. */
static void make_standard_input_seekable(void)
{
    const char *copy = make_temporary_file("");
    FILE *stream = fopen(copy, "wbe");
    char block[BUFSIZ];
    for (size_t size; stream && (size = fread(block, 1, sizeof block, stdin));)
        fwrite(block, 1, size, stream);
    if (!stream || ferror(stdin) || ferror(stream) || fclose(stream) != 0
        || !freopen(copy, "rb", stdin))
        fail_with_errno("cannot keep a copy of standard input in %s", copy);
}

/* The extra flags end with null. */
static int run_clang(const struct job *job, const struct input *input, const char *const extra[])
{
    const char **command = begin_clang_command(job);
    char *plugin = get_installed_path("lib/pexe/clang-plugin.so");
    /* -flto keeps what the finalizer can use, such as the bodies of extern inline functions. */
    append_arguments(&command, format_string("-fpass-plugin=%s", plugin), "-Xclang", "-flto=full",
                     "-Wno-override-module", "-c", "-o", "/dev/null", nullptr);
    /* The plugin wants to see pointers to variables before the optimiser removes them. It has not
     * repaired that copy of the module, so LLVM's reader must not verify it. */
    if (has_option(job, "-g -g[!0n]*") && asks_for_optimisation(job))
        append_arguments(&command, "-Xclang", "-fembed-bitcode=bitcode", "-mllvm",
                         "-disable-auto-upgrade-debug-info", "-mllvm", KEEP_DECLARATIONS_OPTION,
                         nullptr);
    while (*extra)
        arrput(command, *extra++);
    name_dependencies(&command, job, input);
    name_side_files(&command, job, input);
    add_source(&command, job, input);
    if (strcmp(input->text, "-") == 0)
        lseek(STDIN_FILENO, 0, SEEK_SET);
    return run_list(command);
}

static void explain_rejection(const struct job *job, const struct input *input)
{
    int status = run_clang(job, input, (const char *[]){"-w", "-g", "-gcolumn-info", nullptr});
    if (status == EXIT_MODULE_ASSEMBLY)
        run_clang(job, input,
                  (const char *[]){"-w", "-fsyntax-only", "-fno-gnu-inline-asm", nullptr});
    else if (status == EXIT_SUCCESS)
        report_error("%s: the code is not portable", input->text);
}

static bool compile_source(const struct job *job, const struct input *input, const char *path)
{
    if (has_option(job, "-###"))
        return run_clang(job, input, (const char *[]){nullptr}) == 0;
    bool to_standard_output = strcmp(path, "-") == 0;
    struct output output =
        to_standard_output ? (struct output){path, make_temporary_file("")} : begin_output(path);
    const char *variable = job->stage == STAGE_TEXT ? TEXT_VARIABLE : BITCODE_VARIABLE;
    setenv(variable, output.temporary_path, true);
    int status = run_clang(job, input, (const char *[]){nullptr});
    unsetenv(variable);
    if (status == EXIT_UNPORTABLE)
        explain_rejection(job, input);
    if (status != EXIT_SUCCESS)
        return false;
    if (!to_standard_output) {
        commit_output(&output, OUTPUT_DATA);
        return true;
    }
    struct bytes content = read_file(output.temporary_path, SIZE_MAX);
    if (fwrite(content.data, 1, content.size, stdout) != content.size || fflush(stdout) != 0)
        fail_with_errno("cannot write to standard output");
    free(content.data);
    return true;
}

/* Projects guard each CPU's assembly with #if and compile the file everywhere, so one that comes
 * to nothing makes an empty object. */
static bool compile_assembly(const struct job *job, const struct input *input, const char *path)
{
    if (contains_ir_text(input->text))
        return compile_source(job, &(struct input){INPUT_SOURCE, input->text, "ir"}, path);
    const char *preprocessed = make_temporary_file(".s");
    const char **command = begin_clang_command(job);
    append_arguments(&command, "-E", "-o", preprocessed, nullptr);
    name_dependencies(&command, job, input);
    add_source(&command, job, &(struct input){INPUT_ASSEMBLY, input->text, "assembler-with-cpp"});
    if (run_list(command) != 0 || !check_assembly_is_empty(preprocessed))
        return false;
    return compile_source(job, &(struct input){INPUT_SOURCE, "/dev/null", "ir"}, path);
}

bool compile_input(const struct job *job, const struct input *input, const char *object)
{
    if (input->kind == INPUT_HEADER)
        return run_clang_alone(job, input);
    if (strcmp(input->text, "-") == 0) {
        if (!input->language)
            fail("-E or -x is required when the input is standard input");
        make_standard_input_seekable();
    }
    if (input->kind == INPUT_ASSEMBLY)
        return compile_assembly(job, input, object);
    return compile_source(job, input, object);
}
