/* pexe-translate */
#include <sched.h>
#include <signal.h>
#include <string.h>

#include "support/base/diagnostic.h"
#include "support/base/options.h"
#include "support/os/crashes.h"
#include "translate/commands/translate_pexe.h"
#include "translate/common/data_directory.h"

struct settings {
    const char *input, *output, *target, *cpu;
    struct translation_options translation;
};

enum long_option {
    OPTION_TARGET = 256,
    OPTION_CPU,
    OPTION_BACKEND,
    OPTION_DEBUG_FILE,
    OPTION_BUILTIN_FUNCTIONS,
    OPTION_CHECK_ALLOCATION,
    OPTION_REGISTER_LIMIT,
    OPTION_DUMP_PASSES,
};

static const struct argp_option options[] = {
    {"output", 'o', "EXE", 0, "Write the executable here", 0},
    {"target", OPTION_TARGET, "TARGET", 0,
     "x86_64, aarch64, armv7 or mipsel, with its baseline CPU (default: this machine and its CPU)",
     0},
    {"cpu", OPTION_CPU, "CPU", 0,
     "Tune for this CPU, as LLVM names it, and use its instructions; ,+FEATURE and ,-FEATURE may "
     "follow. For mipsel, 24kf has an FPU and 24kc has none",
     0},
    {nullptr, 'O', "LEVEL", 0,
     "0 translates quickly, with the built-in back end; 2 makes the fastest code, with LLVM if it "
     "is installed (the default)",
     0},
    {"backend", OPTION_BACKEND, "NAME", 0, "Use this back end: builtin or llvm", 0},
    {"debug-file", OPTION_DEBUG_FILE, "FILE", 0,
     "Add names and debug information from FILE, which pexe-finalize wrote with the pexe", 0},
    {"jobs", 'j', "N", 0, "Use N threads (default: one per core)", 0},
    {nullptr, 0, nullptr, 0, "For work on the built-in back end:", 0},
    {"builtin-functions", OPTION_BUILTIN_FUNCTIONS, "RANGES", 0,
     "Give it these functions, and LLVM the others: even, odd, or indices such as 3,10-19,50-", 0},
    {"check-allocation", OPTION_CHECK_ALLOCATION, nullptr, 0,
     "Verify the register allocator's output", 0},
    {"register-limit", OPTION_REGISTER_LIMIT, "N", 0,
     "Allocate at most N registers of each class, to force spills", 0},
    {"dump-passes", OPTION_DUMP_PASSES, nullptr, 0,
     "Print each function on standard error after each pass, using one thread", 0},
    {},
};

static unsigned parse_count(const char *option, const char *argument)
{
    enum { MAX_COUNT = 4096 };
    char *end;
    long count = strtol(argument, &end, 10);
    if (*end || count < 1 || count > MAX_COUNT)
        fail("%s takes a number from 1 to %d, not '%s'", option, MAX_COUNT, argument);
    return (unsigned)count;
}

static enum backend_choice parse_backend(const char *name)
{
    if (strcmp(name, "builtin") != 0 && strcmp(name, "llvm") != 0)
        fail("the back ends are builtin and llvm, not '%s'", name);
    return strcmp(name, "builtin") == 0 ? BACKEND_BUILTIN : BACKEND_LLVM;
}

static void reject_conflicts(const struct translation_options *translation)
{
    if (translation->builtin_functions && translation->backend != BACKEND_AUTOMATIC)
        fail("--builtin-functions uses both back ends, and cannot be combined with --backend");
    if (translation->debug_file
        && (translation->backend == BACKEND_BUILTIN || translation->builtin_functions))
        fail("--debug-file cannot be combined with the built-in back end, which writes no DWARF");
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct settings *settings = state->input;
    struct translation_options *translation = &settings->translation;
    switch (key) {
    case 'o': settings->output = argument; break;
    case 'j': translation->thread_count = parse_count("-j", argument); break;
    case OPTION_TARGET: settings->target = argument; break;
    case OPTION_CPU: settings->cpu = argument; break;
    case OPTION_BACKEND: translation->backend = parse_backend(argument); break;
    case OPTION_DEBUG_FILE: translation->debug_file = argument; break;
    case OPTION_BUILTIN_FUNCTIONS: translation->builtin_functions = argument; break;
    case OPTION_CHECK_ALLOCATION: translation->builtin.check_allocation = true; break;
    case OPTION_DUMP_PASSES: translation->builtin.dump = stderr; break;
    case OPTION_REGISTER_LIMIT:
        translation->builtin.register_limit = parse_count("--register-limit", argument);
        break;
    case 'O':
        if (strcmp(argument, "0") != 0 && strcmp(argument, "2") != 0)
            fail("the levels are -O0 and -O2, not -O%s", argument);
        translation->prefers_translation_speed = *argument == '0';
        break;
    case ARGP_KEY_ARG: set_input_operand(&settings->input, argument); break;
    case ARGP_KEY_END:
        if (!settings->input || !settings->output)
            argp_error(state, "give a pexe, and an output with -o");
        reject_conflicts(translation);
        if (translation->builtin.dump)
            translation->thread_count = 1;
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static unsigned count_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

static enum exit_status report_crash(int signal_number)
{
    if (signal_number == SIGXCPU) {
        report_error("the translation exceeded the CPU time limit");
        return EXIT_BAD_INPUT;
    }
    fprintf(stderr, "pexe-translate: internal error: the translator or LLVM crashed with SIG%s\n",
            sigabbrev_np(signal_number));
    return EXIT_BUG;
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "APP.pexe -o EXE",
        .doc = "Verify a pexe and translate it into a static Linux executable.",
    };
    struct settings settings = {.translation.thread_count = count_cores()};
    parse_options(&parser, argc, argv, &settings);
    require_distinct_files(settings.input, settings.output);
    if (settings.translation.debug_file)
        require_distinct_files(settings.translation.debug_file, settings.output);
    install_crash_handler(report_crash);
    struct machine machine = select_machine(settings.target, settings.cpu);

    struct loaded_pexe pexe;
    load_pexe(&pexe, settings.input);
    struct output output = begin_output(settings.output);
    translate_pexe(&pexe, &machine, &settings.translation, &output);
    commit_program(&output, pexe.members.metadata.files);
    unload_pexe(&pexe);
    return 0;
}
