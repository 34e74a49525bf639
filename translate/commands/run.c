/* pexe-run. It does not link libLLVM, which takes longer to load than most programs run. */
#include <fnmatch.h>

#include "support/base/containers.h"
#include "support/base/digest.h"
#include "support/base/options.h"
#include "support/cache/cache.h"
#include "support/os/process.h"
#include "support/package/trust.h"
#include "translate/target/host.h"

struct request {
    const char *path;
    char **arguments;
    char *translator;
    struct container container;
};

static struct digest compute_cache_key(const struct request *request)
{
    char *runtimes = get_installed_path("lib/pexe/runtime");
    const char *const tools[] = {request->translator, runtimes};
    char *machine = describe_machine_and_tools(detect_host_features(), tools, COUNT_OF(tools));
    size_t size = CHECKSUM_SIZE + strlen(machine);
    uint8_t *key_input = allocate(size + 1, 1);
    strcpy(mempcpy(key_input, request->container.checksum, CHECKSUM_SIZE), machine);
    struct digest key = compute_digest((struct bytes){key_input, size});
    free(key_input);
    free(machine);
    free(runtimes);
    return key;
}

/* Translates a copy of the verified bytes, since the file may change or be a pipe. */
static void translate_pexe(const char *path, void *context)
{
    const struct request *request = context;
    const char *copy = basename(request->path);
    write_file(copy, request->container.file);
    unsetenv(KEYS_VARIABLE); /* Already checked, and may be a relative path. */
    setenv("TMPDIR", ".", true);
    const char *const command[] = {request->translator, "-o", path, "--", copy, nullptr};
    exec_command(request->translator, command);
}

/* The file name, without the extension .pexe. */
static char *get_process_name(const char *path)
{
    const char *name = basename(path);
    size_t suffix_length = fnmatch("*[!.]*.pexe", name, 0) == 0 ? strlen(".pexe") : 0;
    return format_string("%.*s", (int)(strlen(name) - suffix_length), name);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct request *request = state->input;
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "give a pexe to run");
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    request->path = argument;
    request->arguments = state->argv + state->next - 1;
    state->next = state->argc;
    return 0;
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .parser = parse_option,
        .args_doc = "APP.pexe [ARGUMENT...]",
        .doc = "Run a pexe, translating it for this CPU the first time.\v"
               "Translations are kept in $XDG_CACHE_HOME/pexe or ~/.cache/pexe, up to "
               "$PEXE_CACHE_MIB mebibytes (default: 1024). If " DEVICE_KEYS " exists or "
               "$" KEYS_VARIABLE " is set, the pexe must be signed with a key there.",
    };
    struct request request = {0};
    bool is_from_kernel = argc > 2 && fnmatch("*/binfmt/pexe-run", argv[0], 0) == 0;
    if (is_from_kernel)
        request = (struct request){.path = argv[1], .arguments = argv + 2};
    else
        parse_options(&parser, argc, argv, &request);
    request.container = read_trusted_container(request.path);
    request.translator = get_installed_path("bin/pexe-translate");

    struct digest key = compute_cache_key(&request);
    char *process_name = get_process_name(request.path);
    int status = exec_from_cache((struct cache_request){key.text, process_name, request.arguments,
                                                        translate_pexe, &request});
    free(process_name);
    free(request.translator);
    free(request.container.file.data);
    return status;
}
