/* Expected: si_band, the signal in a PTRACE_EVENT_STOP status, and sa_flags after SA_RESETHAND have
 * the portable values. */
/* Needs a real kernel. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile long last_band;
static int failure_count;

static void record_band(int signal, siginfo_t *info, void *context)
{
    last_band = info->si_band;
}
static void ignore_signal(int signal)
{
}

static void check_equal(const char *name, long actual, long expected)
{
    if (actual != expected)
        printf("%s is %#lx, expected %#lx\n", name, actual, expected), failure_count++;
}

int main(void)
{
    static char buffer[1 << 16];
    int ends[2], status;
    struct sigaction action = {.sa_sigaction = record_band, .sa_flags = SA_SIGINFO};
    sigaction(SIGUSR1, &action, NULL);
    pipe(ends);
    fcntl(ends[1], F_SETOWN, getpid());
    fcntl(ends[1], F_SETSIG, SIGUSR1);
    fcntl(ends[1], F_SETFL, O_ASYNC | O_NONBLOCK);
    while (write(ends[1], buffer, 4096) > 0)
        continue;
    read(ends[0], buffer, sizeof buffer);
    check_equal("si_band", last_band, POLLOUT | POLLWRNORM | POLLWRBAND);

    action = (struct sigaction){.sa_handler = ignore_signal, .sa_flags = SA_RESETHAND};
    sigaction(SIGUSR2, &action, NULL);
    raise(SIGUSR2);
    sigaction(SIGUSR2, NULL, &action);
    check_equal("sa_flags & SA_SIGINFO", action.sa_flags & SA_SIGINFO, 0);

    pid_t child = fork();
    while (child == 0)
        pause();
    if (ptrace(PTRACE_SEIZE, child, NULL, NULL) != 0)
        return perror("PTRACE_SEIZE"), kill(child, SIGKILL), 2;
    kill(child, SIGSTOP);
    waitpid(child, &status, 0);
    ptrace(PTRACE_CONT, child, NULL, (void *)SIGSTOP);
    waitpid(child, &status, 0);
    check_equal("WSTOPSIG of the group stop", WSTOPSIG(status), SIGSTOP);
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    if (!failure_count)
        puts("ok");
    return failure_count != 0;
}
