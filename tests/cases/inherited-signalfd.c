/* A signalfd that is inherited through exec returns portable signal numbers.
 * Needs a real kernel. */
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc == 1) {
        sigset_t set;
        sigemptyset(&set);
        sigaddset(&set, SIGUSR1);
        sigprocmask(SIG_BLOCK, &set, NULL);
        dup2(signalfd(-1, &set, 0), STDIN_FILENO);
        return execl("/proc/self/exe", argv[0], "again", (char *)NULL);
    }
    struct signalfd_siginfo record;
    raise(SIGUSR1);
    assert(read(STDIN_FILENO, &record, sizeof record) == sizeof record);
    assert(record.ssi_signo == SIGUSR1);

    /* The same bytes from a pipe are not converted. */
    int ends[2];
    assert(pipe(ends) == 0 && write(ends[1], &record, sizeof record) == sizeof record);
    assert(read(ends[0], &record, sizeof record) == sizeof record && record.ssi_signo == SIGUSR1);
    puts("ok");
}
