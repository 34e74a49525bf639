/* Sorts gcc's options into the compiler's, the linker's, the harmless and the unportable. One that
 * is not named here goes to clang, which knows whether it exists. */
#include <string.h>

#include "frontend/arguments.h"
#include "frontend/driver/job.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"
#include "support/os/file.h"

static const char options_with_separate_value[] =
    "-[ABDILTUelouxz] -M[FJQT] -include -include-pch -imacros -idirafter -iprefix -iquote "
    "-isysroot -isystem -isystem-after -iwithprefix -iwithprefixbefore -imultilib -cxx-isystem "
    "-ivfsoverlay -Xclang -Xlinker -Xassembler -Xpreprocessor -Xanalyzer -mllvm -target --param "
    "--std --sysroot --output --language --include -rpath --serialize-diagnostics -aux-info "
    "-dumpbase -dumpdir";

/* Options of the driver itself, which has_option finds later. */
static const char driver_options[] =
    "-nostdlib -nostdlib++ -nodefaultlibs -nostartfiles -nolibc -nostdinc -nostdinc++ "
    "-nostdlibinc -shared --shared -r -static --static -static-pie -emit-llvm";

/* These choose how native code is generated or placed. The translator decides that, and the program
 * means the same without them. Every translated function has stack probes. -fcf-protection needs a
 * loader that enables it, which musl's does not do natively either. */
static const char ignored_options[] =
    "-f[Pp][Ii][CcEe] -fno-[Pp][Ii][CcEe] -pie -no-pie -nopie -rdynamic -export-dynamic -s -pipe "
    "-m32 -mtune=* -fstack-usage -f*caller-saves -fhonour-copts "
    "-flto -flto=* -flto-* -fno-lto -f*fat-lto-objects -f*use-linker-plugin -fuse-ld=* "
    "-fwhole-program-vtables -f*stack-clash-protection "
    "-fcf-protection* -mbranch-protection=none -fzero-call-used-regs=skip -fno-plt -fplt "
    "-ftls-model=* -m*omit-leaf-frame-pointer -ftree-vectorize "
    "-ftree-loop-vectorize -ftree-slp-vectorize -fvectorize -fslp-vectorize -funroll-loops "
    "-funroll-all-loops -gsplit-dwarf* -gz -gz=* -specs=* --specs=* -static-libgcc -shared-libgcc "
    "-static-libstdc++ -stdlib=libc++ -rtlib=* --rtlib=* -Wa,--noexecstack -B* -save-temps* "
    "-f*integrated-as -*no-integrated-as --target=le32-* -targetle32-*";

static const char cpu_options[] = "-m* --target=* -target*";
static const char portable_m_options[] = "-mllvm* -mms-bitfields -mno-ms-bitfields -module-*";
static const char runtime_options[] =
    "-fopenmp -fopenmp=* -p -pg --coverage -coverage -ftest-coverage -fprofile-arcs "
    "-fprofile-generate* "
    "-fprofile-instr-generate* -fsplit-stack -stdlib=* -fsanitize=*address* -fsanitize=*thread* "
    "-fsanitize=*memory* -fsanitize=*leak* -fsanitize=*fuzzer* -fsanitize=*safe-stack* "
    "-fsanitize=*vptr* -fsanitize=*realtime* -fsanitize=*alloc-token* -fmemory-profile* "
    "-fcs-profile-generate*";
static const char native_code_options[] = "-fzero-call-used-regs=* -fsanitize=*function* "
                                          "-fsanitize=cfi* -fsanitize=*,cfi* -Wa,--execstack";

static const struct {
    const char *options;
    enum stage stage;
} stage_options[] = {
    {"-E -M -MM", STAGE_PREPROCESS},
    {"-fsyntax-only --analyze --precompile", STAGE_CHECK},
    {"-S", STAGE_TEXT},
    {"-c", STAGE_OBJECT},
};

struct parser {
    struct job job;
    const char *language;
};

bool has_option(const struct job *job, const char *patterns)
{
    for (size_t i = 0; i < arrlenu(job->options); i++)
        if (matches_any(job->options[i], patterns))
            return true;
    return false;
}

bool asks_for_optimisation(const struct job *job)
{
    return has_option(job, "-O -O[!0]*");
}

static enum input_kind get_input_kind(const char *path, const char *language)
{
    if (language ? has_prefix(language, "assembler") : matches_any(path, "*.[sS] *.sx *.asm"))
        return INPUT_ASSEMBLY;
    if (language ? has_suffix(language, "-header") : matches_any(path, "*.[hH] *.hh *.hpp *.hxx"))
        return INPUT_HEADER;
    if (language
        || matches_any(path, "- *.[cCi] *.ii *.cc *.cp *.cpp *.CPP *.cxx *.c++ *.cppm *.pcm *.ll"))
        return INPUT_SOURCE;
    return INPUT_LINKER_FILE;
}

static void add_linker_argument(struct job *job, const char *text)
{
    if (matches_any(text, "*-Map=* *-dependency-file=*"))
        arrput(job->option_outputs, strchr(text, '=') + 1);
    else if (job->inputs && matches_any(arrlast(job->inputs).text, "-Map --Map -*dependency-file"))
        arrput(job->option_outputs, text);
    arrput(job->inputs, ((struct input){INPUT_LINKER_ARGUMENT, text, nullptr}));
}

/* These hold the headers of the host's libc. Build systems name them when they find a library. */
static bool is_host_header_directory(const char *directory)
{
    char *real = realpath(directory, nullptr);
    bool is_host = real && matches_any(real, "/usr/include /usr/include/*-linux-*")
        && !strchr(real + strlen("/usr/include") + (real[strlen("/usr/include")] == '/'), '/');
    free(real);
    return is_host;
}

static const char *skip_prefix(const char *text, const char *prefix)
{
    return has_prefix(text, prefix) ? text + strlen(prefix) : nullptr;
}

__attribute__((nonnull)) static bool parse_linker_option(struct job *job, const char *option)
{
    const char *value;
    if ((value = skip_prefix(option, "-Wl,"))) {
        for (char *rest = format_string("%s", value); rest;) {
            const char *part = strsep(&rest, ",");
            if (*part)
                add_linker_argument(job, part);
        }
    } else if ((value = skip_prefix(option, "-Xlinker"))) {
        add_linker_argument(job, value);
    } else if ((value = skip_prefix(option, "-rpath"))) {
        add_linker_argument(job, "-rpath");
        add_linker_argument(job, value + (*value == '='));
    } else if ((value = skip_prefix(option, "-L"))) {
        arrput(job->library_directories, value);
    } else if (matches_any(option, "-e?*") && !has_prefix(option, "-emit-")) {
        add_linker_argument(job, format_string("--entry=%s", option + strlen("-e")));
    } else if (matches_any(option, "-[Tluz]?*") && !matches_any(option, "-undef -unw*")) {
        add_linker_argument(job, option);
    } else {
        return false;
    }
    return true;
}

static const char *get_rejection_reason(const char *option)
{
    if (matches_any(option, cpu_options) && !matches_any(option, portable_m_options))
        return "it is for one CPU, and a pexe runs on all of them";
    if (matches_any(option, native_code_options))
        return "it works on native code, which only the translator generates";
    return matches_any(option, runtime_options) ? "the SDK has no run-time library for it"
                                                : nullptr;
}

static void record_named_file(struct job *job, const char *option)
{
    const char *path;
    if ((path = skip_prefix(option, "-include")) || (path = skip_prefix(option, "-imacros")))
        arrput(job->option_inputs, path);
    else if ((path = skip_prefix(option, "-MF")) || (path = skip_prefix(option, "-MJ"))
             || (path = skip_prefix(option, "-Wp,-MD,"))
             || (path = skip_prefix(option, "-Wp,-MMD,")))
        arrput(job->option_outputs, path);
}

/* The option comes with its value joined on. Returns false if it is clang's. */
static bool parse_option(struct parser *parser, const char *option)
{
    struct job *job = &parser->job;
    for (size_t i = 0; i < COUNT_OF(stage_options); i++) {
        if (matches_any(option, stage_options[i].options)) {
            if (stage_options[i].stage < job->stage)
                job->stage = stage_options[i].stage;
            return stage_options[i].stage >= STAGE_TEXT;
        }
    }
    if (matches_any(option, driver_options) || matches_any(option, ignored_options)
        || parse_linker_option(job, option))
        return true;
    const char *reason = get_rejection_reason(option);
    if (reason) {
        arrput(job->rejections, format_string("unsupported option '%s': %s", option, reason));
        return true;
    }

    const char *value;
    if ((value = skip_prefix(option, "-o")) || (value = skip_prefix(option, "--output=")))
        job->output = value;
    else if ((value = skip_prefix(option, "-x")) || (value = skip_prefix(option, "--language=")))
        parser->language = strcmp(value, "none") == 0 ? nullptr : value;
    else if ((value = skip_prefix(option, "--sysroot=")))
        job->sysroot = value;
    else if ((value = skip_prefix(option, "-I")) || (value = skip_prefix(option, "-isystem"))
             || (value = skip_prefix(option, "-idirafter")))
        return is_host_header_directory(value);
    else
        return false;
    return true;
}

struct job parse_command_line(int argc, const char *const argv[], bool is_cxx)
{
    struct parser parser = {.job = {.is_cxx = is_cxx, .stage = STAGE_LINK}};
    struct job *job = &parser.job;
    const char **arguments = nullptr;
    for (int i = 1; i < argc; i++) {
        if (argv[i][0] == '@')
            arrput(job->option_inputs, argv[i] + 1);
        append_expanded(&arguments, argv[i]);
    }

    job->sysroot = get_installed_path("lib/pexe/sysroot");
    for (size_t i = 0; i < arrlenu(arguments); i++) {
        const char *argument = arguments[i];
        if (argument[0] != '-' || !argument[1]) {
            enum input_kind kind = get_input_kind(argument, parser.language);
            arrput(job->inputs, ((struct input){kind, argument, parser.language}));
            continue;
        }
        arrput(job->options, argument);
        const char *value = nullptr;
        const char *joined = argument;
        if (matches_any(argument, options_with_separate_value)) {
            if (++i == arrlenu(arguments) || (!*arguments[i] && strcmp(argument, "-o") == 0))
                fail("missing argument to '%s'", argument);
            value = arguments[i];
            joined = format_string("%s%s%s", argument, argument[1] == '-' ? "=" : "", value);
        }
        record_named_file(job, joined);
        if (!parse_option(&parser, joined))
            append_arguments(&job->compiler_flags, argument, value, nullptr);
    }
    arrfree(arguments);
    return *job;
}
