/* pexe-opt: chosen passes on ordinary LLVM IR. */
#include <llvm-c/BitWriter.h>
#include <string.h>

#include "finalize/crash_context.h"
#include "finalize/input.h"
#include "finalize/manager.h"
#include "finalize/resource_limits.h"
#include "support/base/containers.h"
#include "support/base/options.h"
#include "support/os/file.h"

struct settings {
    struct manager manager;
    const char **passes;
    const char *output;
    bool writes_text;
    bool lists;
};

enum option_key { OPTION_PASSES = 0x200, OPTION_LIST };

static const struct argp_option options[] = {
    {"passes", OPTION_PASSES, "A,B", 0, "Run these passes in this order", 0},
    {"list", OPTION_LIST, nullptr, 0, "Describe the passes", 0},
    {"output", 'o', "FILE", 0, "Write the result to FILE, or to standard output for -", 0},
    {nullptr, 'S', nullptr, 0, "Write text, not bitcode", 0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct settings *settings = state->input;
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &settings->manager; return 0;
    case OPTION_PASSES: add_pass_names(&settings->passes, argument); return 0;
    case OPTION_LIST: settings->lists = true; return 0;
    case 'o': settings->output = argument; return 0;
    case 'S': settings->writes_text = true; return 0;
    case ARGP_KEY_ARG:
        if (settings->manager.input_name)
            argp_error(state, "give one input");
        settings->manager.input_name = strcmp(argument, "-") == 0 ? "/dev/stdin" : argument;
        return 0;
    case ARGP_KEY_END:
        if (!settings->lists && (!settings->manager.input_name || !settings->output))
            argp_error(state, "give an input, and an output with -o");
        return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static void list_passes(const struct known_pass *registry)
{
    for (size_t i = 0; i < arrlenu(registry); i++) {
        const struct pexe_pass *pass = registry[i].pass;
        printf("%-27s %s", pass->name, pass->description ? pass->description : "");
        for (const char *const *name = pass->prerequisites; name && *name; name++)
            printf("%s%s", name == pass->prerequisites ? "; needs " : ", ", *name);
        putchar('\n');
    }
}

static void write_result(const char *path, const char *data, size_t size)
{
    if (strcmp(path, "-") == 0)
        fwrite(data, 1, size, stdout);
    else
        write_output(path, (struct bytes){(uint8_t *)data, size}, OUTPUT_DATA);
}

static void write_module(LLVMModuleRef module, const struct settings *settings)
{
    set_crash_context(EXIT_BUG, "%s: writing the module crashed", settings->output);
    if (settings->writes_text) {
        char *text = LLVMPrintModuleToString(module);
        write_result(settings->output, text, strlen(text));
        LLVMDisposeMessage(text);
    } else {
        LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
        write_result(settings->output, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
        LLVMDisposeMemoryBuffer(bitcode);
    }
}

static void transform(struct settings *settings)
{
    struct manager *manager = &settings->manager;
    /* With no list, the plugins' own passes run: the early ones, then the late ones. */
    bool has_list = settings->passes != nullptr;
    for (enum pexe_point point = PEXE_EARLY; !has_list && point <= PEXE_LATE; point++)
        for (size_t i = 0; i < arrlenu(manager->registry); i++)
            if (manager->registry[i].pass->point == point)
                arrput(settings->passes, manager->registry[i].pass->name);
    for (size_t i = 0; i < arrlenu(settings->passes); i++)
        require_pass(manager, settings->passes[i]);
    protect_input_files(manager, settings->output);

    manager->module = read_input(manager->input_name);
    for (size_t i = 0; i < arrlenu(settings->passes); i++) {
        struct known_pass *known = require_pass(manager, settings->passes[i]);
        if (has_list || !known->has_run)
            run_pass(manager, known);
    }
    write_module(manager->module, settings);
}

int main(int argc, char **argv)
{
    watch_cpu_limit();
    const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "--passes=A,B [-S] INPUT -o OUTPUT\n--list",
        .doc = "Run the finalizer's passes on LLVM IR, text or bitcode, in its own data layout.",
        .children = (const struct argp_child[]){{.argp = &manager_options}, {0}},
    };
    struct settings settings = {.manager.verifies_each = true};
    parse_options(&parser, argc, argv, &settings);
    if (settings.lists)
        list_passes(settings.manager.registry);
    else
        transform(&settings);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail_with_errno("cannot write to standard output");
    arrfree(settings.passes);
    dispose_manager(&settings.manager);
    return EXIT_SUCCESS;
}
