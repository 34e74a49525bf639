#include "support/os/crashes.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "support/base/containers.h"
#include "support/os/temporary.h"

static crash_reporter *reporter;

static void handle_crash(int signal_number)
{
    static atomic_flag has_crashed;
    while (atomic_flag_test_and_set(&has_crashed))
        pause(); /* Another thread is ending the command. */
    enum exit_status status = reporter(signal_number);
    remove_temporary_files();
    _exit(status);
}

void install_crash_stack(void)
{
    enum { HANDLER_STACK_SIZE = 64 * 1024 };
    static thread_local char handler_stack[HANDLER_STACK_SIZE];
    stack_t stack;
    if (sigaltstack(nullptr, &stack) == 0 && stack.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, nullptr);
}

void install_crash_handler(crash_reporter *report)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGXCPU};
    reporter = report;
    install_crash_stack();
    struct sigaction action = {.sa_handler = handle_crash, .sa_flags = SA_ONSTACK}, previous;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (sigaction(signals[i], nullptr, &previous) == 0 && previous.sa_handler == SIG_DFL)
            sigaction(signals[i], &action, nullptr);
}
