#include "support/os/temporary.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"

/* A linked list, since a signal handler may traverse it while it grows. */
struct temporary {
    char *path;
    pid_t owner;
    struct temporary *next;
};

static struct temporary *_Atomic temporaries;

void remove_temporary_files(void)
{
    for (const struct temporary *file = temporaries; file; file = file->next)
        if (file->owner == getpid() && unlink(file->path) != 0)
            rmdir(file->path);
}

static void handle_fatal_signal(int signal_number)
{
    remove_temporary_files();
    raise(signal_number);
}

static void install_cleanup_handlers(void)
{
    static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGTERM,
                                        SIGXCPU, SIGXFSZ, SIGABRT, SIGSEGV};
    const struct sigaction action = {.sa_handler = handle_fatal_signal, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction previous_action;
        if (sigaction(fatal_signals[i], nullptr, &previous_action) == 0
            && previous_action.sa_handler == SIG_DFL)
            sigaction(fatal_signals[i], &action, nullptr);
    }
    atexit(remove_temporary_files);
    at_quick_exit(remove_temporary_files);
}

static void register_path(char *path)
{
    struct temporary *file = allocate(1, sizeof *file);
    *file = (struct temporary){path, getpid(), temporaries};
    temporaries = file;
}

void remove_on_exit(const char *path)
{
    if (!temporaries)
        install_cleanup_handlers();
    register_path(format_string("%s", path));
}

char *try_temporary_file_in(const char *directory, const char *suffix)
{
    if (!temporaries)
        install_cleanup_handlers();
    char *path = format_string("%s/.pexe-XXXXXX%s", directory, suffix);
    int file = mkstemps(path, (int)strlen(suffix));
    if (file < 0) {
        free(path);
        return nullptr;
    }
    register_path(path);
    close(file);
    return path;
}

static const char *get_temporary_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : P_tmpdir;
}

char *make_temporary_file(const char *suffix)
{
    char *path = try_temporary_file_in(get_temporary_directory(), suffix);
    if (!path)
        fail_with_errno("cannot create a temporary file in %s", get_temporary_directory());
    return path;
}

const char *make_temporary_name(const char *suffix)
{
    static char *directory;
    static unsigned count;
    if (!directory) {
        directory = format_string("%s/.pexe-XXXXXX", get_temporary_directory());
        if (!mkdtemp(directory))
            fail_with_errno("cannot create a temporary file in %s", get_temporary_directory());
        remove_on_exit(directory);
    }
    char *path = format_string("%s/%u%s", directory, count++, suffix);
    register_path(path);
    return path;
}
