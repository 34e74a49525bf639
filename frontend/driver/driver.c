/* Takes each input through the stages that the command line asks for. */
#include <string.h>
#include <unistd.h>

#include "frontend/driver/job.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"
#include "support/os/file.h"
#include "support/os/temporary.h"

char *get_stem(const char *path)
{
    char *stem = format_string("%s", basename(path));
    char *dot = strrchr(stem, '.');
    if (dot)
        *dot = 0;
    return stem;
}

static const char *default_suffix(const struct job *job)
{
    if (has_option(job, "-emit-llvm"))
        return job->stage == STAGE_TEXT ? "ll" : "bc";
    return job->stage == STAGE_TEXT ? "s" : "o";
}

static void protect_input_file(const struct job *job, const char *path)
{
    if (job->output)
        require_distinct_files(path, job->output);
    for (size_t i = 0; i < arrlenu(job->option_outputs); i++)
        require_distinct_files(path, job->option_outputs[i]);
}

/* Returns how many are for the compiler. */
static size_t check_inputs(struct job *job)
{
    for (size_t i = 0; i < arrlenu(job->option_inputs); i++)
        protect_input_file(job, job->option_inputs[i]);
    size_t source_count = 0;
    for (size_t i = 0; i < arrlenu(job->inputs); i++) {
        struct input *input = &job->inputs[i];
        if (input->kind == INPUT_LINKER_ARGUMENT)
            continue;
        if (strcmp(input->text, "-") != 0 && access(input->text, R_OK) != 0)
            fail_with_errno("cannot read %s", input->text);
        protect_input_file(job, input->text);
        /* Like gcc, preprocess a file of any name, and like clang, compile bitcode again. */
        if (input->kind == INPUT_LINKER_FILE && job->stage == STAGE_PREPROCESS)
            *input = (struct input){INPUT_SOURCE, input->text, "c"};
        if (input->kind == INPUT_LINKER_FILE && job->stage != STAGE_LINK) {
            if (has_suffix(input->text, ".bc"))
                input->kind = INPUT_SOURCE;
            else
                report_warning("%s: linker input file unused because linking not done",
                               input->text);
        }
        source_count += input->kind != INPUT_LINKER_FILE;
    }
    return source_count;
}

static bool compile_each(const struct job *job)
{
    bool succeeded = true;
    for (size_t i = 0; i < arrlenu(job->inputs); i++) {
        const struct input *input = &job->inputs[i];
        if (input->kind >= INPUT_LINKER_FILE)
            continue;
        if (job->stage < STAGE_TEXT) {
            succeeded &= run_clang_alone(job, input);
            continue;
        }
        const char *output = job->output;
        if (!output)
            output = format_string("%s.%s", get_stem(input->text), default_suffix(job));
        require_distinct_files(input->text, output);
        succeeded &= compile_input(job, input, output);
    }
    return succeeded;
}

static bool compile_and_link(struct job *job)
{
    bool succeeded = true;
    struct input *linker_inputs = nullptr;
    for (size_t i = 0; i < arrlenu(job->inputs); i++) {
        struct input input = job->inputs[i];
        if (input.kind == INPUT_HEADER) {
            succeeded &= compile_input(job, &input, nullptr);
            continue;
        }
        if (input.kind < INPUT_LINKER_FILE) {
            const char *object =
                make_temporary_file(format_string("-%.100s.o", get_stem(input.text)));
            succeeded &= compile_input(job, &input, object);
            input = (struct input){INPUT_LINKER_FILE, object, nullptr};
        }
        arrput(linker_inputs, input);
    }
    job->inputs = linker_inputs;
    return succeeded && (!linker_inputs || link_inputs(job));
}

static bool run_job(struct job *job)
{
    if (job->rejections)
        fail("%s", job->rejections[0]);
    if (answer_query(job))
        return true;
    bool is_verbose = has_option(job, "-v --verbose -###");
    if (is_verbose)
        print_driver_version(job, true);
    if (!job->inputs) {
        if (!is_verbose)
            fail("no input files");
        return true;
    }
    size_t source_count = check_inputs(job);
    if (job->stage == STAGE_LINK)
        return (source_count || check_compiler_flags(job)) && compile_and_link(job);
    if (source_count > 1 && job->output)
        fail("cannot write several files to one output, %s", job->output);
    return compile_each(job);
}

int run_driver(int argc, char **argv, bool is_cxx)
{
    struct job job = parse_command_line(argc, (const char *const *)argv, is_cxx);
    return run_job(&job) ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}
