/* Reports its own crash, from a signal stack. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static _Thread_local int crashes = 40;
static int *volatile nowhere;

static void report(int signal, siginfo_t *info, void *context)
{
    printf("%#lx\n", ((ucontext_t *)context)->uc_mcontext.pc);
    fflush(stdout);
    _exit(crashes + (signal != info->si_signo));
}

int main(void)
{
    static char room[SIGSTKSZ];
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    struct sigaction action = {.sa_sigaction = report, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    crashes += 2;
    sigaction(SIGSEGV, &action, NULL);
    *nowhere = 1; /* faults */
    return 0;
}
