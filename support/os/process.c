#include "support/os/process.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/base/diagnostic.h"
#include "support/os/temporary.h"

int run_command_with_stderr(const char *const arguments[], int stderr_descriptor)
{
    /* If our parent left SIGCHLD ignored, the kernel would discard the status. */
    struct sigaction inherited;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);

    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (stderr_descriptor != STDERR_FILENO)
        posix_spawn_file_actions_adddup2(&actions, stderr_descriptor, STDERR_FILENO);
    errno =
        posix_spawnp(&child, arguments[0], &actions, nullptr, (char *const *)arguments, environ);
    if (errno)
        fail_with_errno("cannot run %s", arguments[0]);
    posix_spawn_file_actions_destroy(&actions);
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            fail_with_errno("cannot wait for %s", arguments[0]);
    sigaction(SIGCHLD, &inherited, nullptr);
    return status;
}

int run_command(const char *const arguments[])
{
    int status = run_command_with_stderr(arguments, STDERR_FILENO);
    if (WIFSIGNALED(status))
        fail("%s was ended by a signal: %s", arguments[0], strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status);
}

[[noreturn]] void exec_command(const char *path, const char *const arguments[])
{
    remove_temporary_files();
    execvp(path, (char *const *)arguments);
    fail_with_errno("cannot run %s", path);
}
