/* Expected: an access to an unmapped address above 2 GiB raises SIGSEGV with that si_addr
 * (docs/format.md, Memory). */
/* Needs a real kernel. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#define UNMAPPED_ADDRESS ((void *)(uintptr_t)0xdeadbee0)

static void report_fault(int signal, siginfo_t *info, void *context)
{
    int is_expected = signal == SIGSEGV && info->si_addr == UNMAPPED_ADDRESS;
    if (is_expected)
        dprintf(STDOUT_FILENO, "ok\n");
    else
        dprintf(STDOUT_FILENO, "signal %d, si_code %d, si_addr %p\n", signal, info->si_code,
                info->si_addr);
    _exit(!is_expected);
}

int main(void)
{
    struct sigaction action = {.sa_sigaction = report_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    return *(volatile int *)UNMAPPED_ADDRESS + 2;
}
