/* pexe-env: runs a build with the SDK's tools, and with a prefix in place of the host's libraries.
 */
#include <string.h>
#include <unistd.h>

#include "frontend/arguments.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/options.h"
#include "support/base/strings.h"
#include "support/os/file.h"
#include "support/os/process.h"

enum { OPTION_PRINT_PREFIX = 256 };

struct settings {
    const char *prefix;
    bool prints_prefix;
    char **command;
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : nullptr;
}

static const char *choose_prefix(const char *given)
{
    const char *prefix = given ? given : variable("PEXE_PREFIX");
    if (!prefix && variable("XDG_DATA_HOME"))
        prefix = format_string("%s/pexe", variable("XDG_DATA_HOME"));
    if (!prefix && variable("HOME"))
        prefix = format_string("%s/.local/share/pexe", variable("HOME"));
    if (!prefix)
        fail("there is no home folder; give --prefix");
    if (*prefix != '/') {
        const char *here = get_current_dir_name();
        if (!here)
            fail_with_errno("cannot find the current folder");
        prefix = format_string("%s/%s", here, prefix);
    }
    if (strchr(prefix, ':'))
        fail("%s: search paths cannot hold a prefix with a colon", prefix);
    return prefix;
}

static void set(const char *name, const char *value)
{
    if (setenv(name, value, true) != 0)
        fail_with_errno("cannot set %s", name);
}

static void set_environment(const char *prefix)
{
    /* By name, since makefiles do not quote $(CC) and our folder's name may hold a space. */
    static const char *const fixed[][2] = {
        {"CC", "pexe-cc"},
        {"CXX", "pexe-c++"},
        {"AR", "pexe-ar"},
        {"NM", "pexe-nm"},
        {"RANLIB", "pexe-ranlib"},
        /* Or pkg-config would leave out the folders in C_INCLUDE_PATH and LIBRARY_PATH. */
        {"PKG_CONFIG_ALLOW_SYSTEM_CFLAGS", "1"},
        {"PKG_CONFIG_ALLOW_SYSTEM_LIBS", "1"},
    };
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        set(fixed[i][0], fixed[i][1]);
    const char *path = variable("PATH");
    set("PATH", format_string("%s:%s", get_installed_path("bin"), path ? path : "/usr/bin:/bin"));
    set("CMAKE_TOOLCHAIN_FILE", get_installed_path("lib/pexe/toolchain.cmake"));
    set("CONFIG_SITE", get_installed_path("lib/pexe/config.site"));
    set("PEXE_PREFIX", prefix);
    set("PREFIX", prefix);
    set("C_INCLUDE_PATH", format_string("%s/include", prefix));
    set("CPLUS_INCLUDE_PATH", format_string("%s/include", prefix));
    set("LIBRARY_PATH", format_string("%s/lib", prefix));

    /* What was set outside leads to the host's libraries; what was set under pexe-env stays. */
    const char *packages = format_string("%s/lib/pkgconfig:%s/share/pkgconfig", prefix, prefix);
    const char *before = variable("PKG_CONFIG_LIBDIR");
    if (!before || strcmp(before, packages) != 0) {
        static const char *const host_paths[] = {"PKG_CONFIG_PATH", "PKG_CONFIG_SYSROOT_DIR",
                                                 "CPATH", "CMAKE_PREFIX_PATH"};
        for (size_t i = 0; i < COUNT_OF(host_paths); i++)
            unsetenv(host_paths[i]);
    }
    set("PKG_CONFIG_LIBDIR", packages);
}

/* Meson takes neither its cross file nor its prefix from the environment. */
static const char **complete_command(char **given, const char *prefix)
{
    const char **command = nullptr;
    bool names_prefix = false;
    for (char **each = given; *each; each++) {
        names_prefix |= matches_any(*each, "--prefix* -Dprefix=* prefix=*");
        arrput(command, *each);
    }
    if (given[0] && given[1] && strcmp(basename(given[0]), "meson") == 0
        && strcmp(given[1], "setup") == 0) {
        append_arguments(&command, "--cross-file", get_installed_path("lib/pexe/meson-cross.ini"),
                         nullptr);
        if (!names_prefix)
            append_arguments(&command, "--prefix", prefix, nullptr);
    }
    arrput(command, nullptr);
    return command;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct settings *settings = state->input;
    switch (key) {
    case 'p': settings->prefix = argument; break;
    case OPTION_PRINT_PREFIX: settings->prints_prefix = true; break;
    case ARGP_KEY_ARG:
        settings->command = state->argv + state->next - 1;
        state->next = state->argc;
        break;
    case ARGP_KEY_END:
        if (!settings->command == !settings->prints_prefix)
            argp_error(state, "give either a command or --print-prefix");
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

int main(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"prefix", 'p', "DIR", 0,
         "Install libraries in DIR and find them there (default: $PEXE_PREFIX, or "
         "~/.local/share/pexe)",
         0},
        {"print-prefix", OPTION_PRINT_PREFIX, nullptr, 0, "Print the prefix", 0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "COMMAND [ARGUMENT...]",
        .doc = "Run a build command with the SDK's tools and libraries, not the host's.\v"
               "It sets up make, configure, CMake, 'meson setup' and pkg-config. For example: "
               "pexe-env ./configure && pexe-env make install",
    };
    struct settings settings = {0};
    parse_options(&parser, argc, argv, &settings);
    const char *prefix = choose_prefix(settings.prefix);
    if (settings.prints_prefix)
        return puts(prefix) < 0 || fflush(stdout) != 0 ? EXIT_BAD_INPUT : EXIT_SUCCESS;
    set_environment(prefix);
    exec_command(settings.command[0], complete_command(settings.command, prefix));
}
