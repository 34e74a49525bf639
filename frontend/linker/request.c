/* ld's options are positional and open-ended, which argp cannot parse. An option that affects a
 * native program's behavior is implemented or rejected here, or is part of lld's symbol resolution.
 * Any other goes to lld, which knows whether it exists. */
#include "frontend/linker/request.h"

#include <errno.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>
#include <sys/stat.h>

#include "frontend/arguments.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"
#include "support/os/file.h"

/* Meson and libtool look for "LLD", "GNU" and the line of supported targets. libtool takes a space
 * before our own version for that of an ancient GNU ld. */
static const char version[] =
    "pexe-ld, LLD " LLVM_VERSION_STRING " (" PACKAGE "-" VERSION ", compatible with GNU linkers)\n";
static const char help[] =
    "Usage: pexe-ld [OPTION...] FILE...\n"
    "Link bitcode objects and libraries. pexe-cc runs this command.\n\n"
    "  -o FILE                  Write the output to FILE\n"
    "  -l NAME, -L DIR          Link libNAME.so or libNAME.a; search DIR for them\n"
    "  -Bstatic, -Bdynamic      Make the -l options that follow skip .so files, or not\n"
    "  -shared                  Make a library that programs then link statically\n"
    "  -soname NAME             Name the library; a program holds one copy per name\n"
    "  --version-script FILE    Choose which symbols the library exports\n"
    "  --no-undefined           Reject a library that has undefined symbols\n"
    "  -Bsymbolic               Bind the library's references to its own definitions\n"
    "  --as-needed              Skip the shared libraries that follow unless they are used\n"
    "  -z stack-size=BYTES      Set the default size of a thread's stack\n"
    "  -r                       Merge objects into one object\n"
    "  --whole-archive          Link every member of the archives that follow\n"
    "  --no-whole-archive       Link only the members that are needed\n"
    "  --gc-sections            Allow undefined symbols in code that is never used\n"
    "  --wrap SYMBOL            Send references to SYMBOL to __wrap_SYMBOL\n"
    "  --defsym SYMBOL=OTHER    Send references to SYMBOL to OTHER\n"
    "  --dependency-file FILE   Write the files that were read, as a rule for make\n"
    "  -Map FILE                Write the input files and the defined symbols to FILE\n"
    "  --strip-debug            Drop debug information\n"
    "  --translate-on-run       Link quickly even with debug information, for no debugger\n"
    "      --help               Give this help list\n"
    "      --version            Print the version\n\n"
    "Other options of GNU ld are read as lld reads them. Those that lay out a native\n"
    "file have no effect; linker scripts and entry points are rejected.\n\n"
    "pexe-ld: supported targets: elf32-pexe\n";

static const struct {
    const char *names, *reason;
} unsupported_options[] = {
    {"T* script script=* dT dT=* default-script* e e_* entry entry=* b format format=* oformat* "
     "init init=* fini fini=* section-start* image-base* just-symbols* shuffle-sections* EB be8 "
     "zinitfirst",
     "the device lays out the program and starts it"},
    {"N omagic execute-only zexecstack zforce-bti zpac-plt zgcs=always zretpolineplt zhazardplt "
     "android-memtag* cmse-implib in-implib* out-implib*",
     "the translator generates native code, and chooses its protection"},
    {"[Ff] [Ff]lib* filter* auxiliary* zinterpose", "a pexe has no dynamic loader"},
    {"lto-emit-* lto-*-passes* lto-*profile* lto-whole-program-visibility load-pass-plugin* "
     "thinlto-single-module* plugin-opt=thinlto-index-only* thinlto-index-only* plugin-opt=emit-* "
     "save-temps* plugin-opt=save-temps",
     "pexe-finalize optimizes the program"},
};

/* These tune a native link or its LTO, and lld would reject some, or optimize for the wrong CPU. */
static const char ignored_options[] =
    "pie no-pie pic-executable E export-dynamic no-export-dynamic hash-style=* hash-size=* "
    "reduce-memory-overheads *-rwx-segments *-execstack lto-O* lto-partitions=* plugin-opt=O* "
    "thinlto-cache-*=* zcet-report=* zibt zshstk";

struct parser {
    const char **arguments;
    size_t next;
    struct request request;
    struct input_mode mode, *saved_modes;
    bool has_dynamic_list, has_dynamic_data;
};

/* A long option has one dash or two. */
static const char *strip_dashes(const char *option)
{
    return option + 1 + (option[1] == '-');
}

/* Returns the value if the option is NAME=VALUE, NAME VALUE or, for one letter, NAMEVALUE. */
static const char *read_value(struct parser *parser, const char *option, const char *name)
{
    const char *rest = name[1] ? strip_dashes(option) : option + 1;
    if (!has_prefix(rest, name))
        return nullptr;
    rest += strlen(name);
    if (*rest && !name[1])
        return rest;
    if (*rest)
        return *rest == '=' ? rest + 1 : nullptr;
    if (parser->next == arrlenu(parser->arguments))
        fail("missing argument to '%s'", option);
    return parser->arguments[parser->next++];
}

static const char *read_either_value(struct parser *parser, const char *option, const char *name,
                                     const char *letter)
{
    const char *value = read_value(parser, option, name);
    return value ? value : read_value(parser, option, letter);
}

static void add_item(struct parser *parser, enum item_kind kind, const char *argument)
{
    arrput(parser->request.items, ((struct item){kind, argument, parser->mode}));
}

static void reject_if_unsupported(const char *name, const char *option)
{
    for (size_t i = 0; i < COUNT_OF(unsupported_options); i++)
        if (matches_any(name, unsupported_options[i].names))
            fail("unsupported option '%s': %s", option, unsupported_options[i].reason);
}

/* Each parse_ function returns false if the option is not one of its own. */
static bool parse_binding_option(struct parser *parser, const char *option)
{
    struct request *request = &parser->request;
    const char *name = strip_dashes(option), *value;
    if (matches_any(name,
                    "Bsymbolic Bsymbolic-functions Bsymbolic-non-weak "
                    "Bsymbolic-non-weak-functions")) {
        request->binding = (struct symbolic_binding){.functions = true,
                                                     .variables = !has_suffix(name, "functions"),
                                                     .skips_weak = strstr(name, "non-weak")};
    } else if (matches_any(name, "Bno-symbolic")) {
        request->binding = (struct symbolic_binding){};
    } else if (matches_any(name, "dynamic-list-data")) {
        parser->has_dynamic_list = parser->has_dynamic_data = true;
    } else if (matches_any(name, "dynamic-list-cpp-new dynamic-list-cpp-typeinfo")) {
        parser->has_dynamic_list = true;
        if (has_suffix(name, "new"))
            append_arguments(&request->dynamic_patterns, "_Zn[wa]*", "_Zd[la]*", nullptr);
        else
            arrput(request->dynamic_patterns, "_ZT[IS]*");
    } else if ((value = read_value(parser, option, "export-dynamic-symbol"))) {
        arrput(request->dynamic_patterns, value);
    } else if ((value = read_value(parser, option, "export-dynamic-symbol-list"))
               || (value = read_value(parser, option, "dynamic-list"))) {
        parser->has_dynamic_list |= has_prefix(name, "dynamic-list");
        arrput(request->dynamic_lists, value);
        add_item(parser, ITEM_OPTION, format_string("--export-dynamic-symbol-list=%s", value));
    } else if ((value = read_value(parser, option, "version-script"))) {
        arrput(request->version_scripts, value);
        add_item(parser, ITEM_OPTION, format_string("--version-script=%s", value));
    } else if ((value = read_value(parser, option, "exclude-libs"))) {
        for (char *rest = format_string("%s", value); rest;)
            arrput(request->excluded_archives, strsep(&rest, ",:"));
    } else if (matches_any(name, "default-symver")) {
        request->has_default_version = true;
    } else {
        return false;
    }
    return true;
}

static bool parse_flag(struct parser *parser, const char *option)
{
    struct request *request = &parser->request;
    const char *name = strip_dashes(option);
    if (matches_any(name, "shared Bshareable"))
        request->product = PRODUCT_LIBRARY;
    else if (matches_any(name, "r i Ur relocatable"))
        request->product = PRODUCT_OBJECT;
    else if (matches_any(name, "Bstatic static dn non_shared Bdynamic dy call_shared"))
        parser->mode.is_static = matches_any(name, "Bstatic static dn non_shared");
    else if (matches_any(name, "as-needed no-as-needed"))
        parser->mode.is_as_needed = *name == 'a';
    else if (matches_any(name, "gc-sections no-gc-sections"))
        request->drop_unused = *name == 'g';
    else if (matches_any(name, "s S strip-all strip-debug"))
        request->strip_debug = true;
    else if (matches_any(name, "translate-on-run"))
        request->is_lazy = true;
    else if (matches_any(name, "no-undefined unresolved-symbols=report-all"))
        request->library_must_be_complete = true;
    else if (matches_any(name, "O2 O3"))
        request->optimise = true;
    else if (matches_any(name, "M print-map"))
        request->map_file = "-";
    else if (matches_any(name, "*allow-multiple-definition *fatal-warnings"))
        arrput(request->global_options, option);
    else
        return matches_any(name, ignored_options);
    return true;
}

static uint64_t parse_stack_size(const char *keyword)
{
    const char *digits = strchr(keyword, '=') + 1;
    char *end;
    errno = 0;
    uint64_t size = strtoull(digits, &end, 0);
    if (errno || *end || !matches_any(digits, "[0-9]*"))
        fail("-z %s: the size must be a number of bytes", keyword);
    return size;
}

static void parse_z_keyword(struct parser *parser, const char *keyword)
{
    struct request *request = &parser->request;
    const char *name = format_string("z%s", keyword);
    reject_if_unsupported(name, format_string("-z %s", keyword));
    if (matches_any(keyword, "defs undefs"))
        request->library_must_be_complete = *keyword == 'd';
    else if (has_prefix(keyword, "stack-size="))
        request->stack_size = parse_stack_size(keyword);
    else if (matches_any(keyword, "muldefs"))
        arrput(request->global_options, "-zmuldefs");
    else if (!matches_any(name, ignored_options))
        add_item(parser, ITEM_OPTION, format_string("-%s", name));
}

static void add_run_path(struct request *request, const char *option, const char *directory)
{
    struct stat status;
    if (option[1] == 'R' && stat(directory, &status) == 0 && S_ISREG(status.st_mode))
        reject_if_unsupported("just-symbols", option);
    request->run_path =
        request->run_path ? format_string("%s:%s", request->run_path, directory) : directory;
}

static bool parse_valued_option(struct parser *parser, const char *option)
{
    struct request *request = &parser->request;
    const char *value;
    /* Other long options start with these letters, and may have one dash. */
    if (matches_any(option, "-undefined-* -unique* -unresolved-* -use-* -orphan-* -lto-*"))
        return false;
    if ((value = read_either_value(parser, option, "output", "o")))
        request->output = value;
    else if ((value = read_value(parser, option, "sysroot")))
        request->sysroot = value;
    else if ((value = read_either_value(parser, option, "library-path", "L")))
        arrput(request->library_directories, value);
    else if ((value = read_either_value(parser, option, "library", "l")))
        add_item(parser, ITEM_LIBRARY, value);
    else if ((value = read_either_value(parser, option, "soname", "h")))
        request->soname = value;
    else if ((value = read_either_value(parser, option, "rpath", "R")))
        add_run_path(request, option, value);
    else if ((value = read_either_value(parser, option, "undefined", "u")))
        append_arguments(&request->global_options, "-u", value, nullptr);
    else if ((value = read_value(parser, option, "wrap")))
        arrput(request->wrapped_symbols, value);
    else if ((value = read_value(parser, option, "defsym")))
        arrput(request->definitions, value);
    else if ((value = read_value(parser, option, "require-defined")))
        arrput(request->required_symbols, value);
    else if ((value = read_value(parser, option, "dependency-file")))
        request->dependency_file = value;
    else if ((value = read_value(parser, option, "Map")))
        request->map_file = value;
    else if ((value = read_value(parser, option, "z")))
        parse_z_keyword(parser, value);
    else
        return read_value(parser, option, "rpath-link") != nullptr;
    return true;
}

static void parse_option(struct parser *parser, const char *option)
{
    const char *name = strip_dashes(option);
    if (option[1] != 'z' && option[1] != 'l') /* These have their value joined on. */
        reject_if_unsupported(name, option);
    if (parse_flag(parser, option) || parse_binding_option(parser, option)
        || parse_valued_option(parser, option))
        return;
    if (strcmp(name, "push-state") == 0)
        arrput(parser->saved_modes, parser->mode);
    if (strcmp(name, "pop-state") == 0 && arrlenu(parser->saved_modes))
        parser->mode = arrpop(parser->saved_modes);
    add_item(parser, ITEM_OPTION, option);
    if (parser->next < arrlenu(parser->arguments)
        && matches_any(name,
                       "[myO] trace-symbol retain-symbols-file hash-style "
                       "compress-debug-sections dynamic-linker icf undefined-glob "
                       "orphan-handling pack-dyn-relocs sort-section unresolved-symbols"))
        add_item(parser, ITEM_OPTION, parser->arguments[parser->next++]);
}

const char *get_library_name(const struct request *request)
{
    return request->soname ? request->soname : basename(request->output);
}

static bool was_given(const struct parser *parser, const char *patterns)
{
    for (size_t i = 0; i < arrlenu(parser->arguments); i++)
        if (matches_any(parser->arguments[i], patterns))
            return true;
    return false;
}

static void print_answer(const char *answer, bool should_exit)
{
    if (fputs(answer, stdout) < 0 || fflush(stdout) != 0)
        fail_with_errno("cannot write to standard output");
    if (should_exit)
        exit(EXIT_SUCCESS);
}

struct request parse_request(int argc, char **argv)
{
    struct parser parser = {
        .request = {.output = "a.out", .sysroot = get_installed_path("lib/pexe/sysroot")}};
    for (int i = 1; i < argc; i++)
        append_expanded(&parser.arguments, argv[i]);
    if (was_given(&parser, "-help --help"))
        print_answer(help, true);
    if (was_given(&parser, "-version --version"))
        print_answer(version, true);

    bool has_file = false;
    while (parser.next < arrlenu(parser.arguments)) {
        const char *argument = parser.arguments[parser.next++];
        if (argument[0] != '-') {
            has_file |= !has_suffix(argument, "/crt1.o");
            add_item(&parser, ITEM_FILE, argument);
        } else if (!matches_any(argument, "-[vV]")) {
            parse_option(&parser, argument);
        }
    }
    if (was_given(&parser, "-[vV]"))
        print_answer(version, !has_file);
    if (!parser.request.items)
        fail("no input files");
    /* A dynamic list names the only symbols that can be preempted. */
    if (parser.has_dynamic_list)
        parser.request.binding = (struct symbolic_binding){
            .functions = true,
            .variables = !parser.has_dynamic_data
                && (parser.request.binding.variables || !parser.request.binding.functions)};
    arrfree(parser.arguments);
    arrfree(parser.saved_modes);
    return parser.request;
}
