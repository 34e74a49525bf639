// Expected: an exception that leaves a signal handler ends the process with SIGABRT. A handler
// that catches its own exception returns normally, and sigaction reports the action that was set.
#include <csignal>
#include <cstdio>
#include <initializer_list>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void throw_signal_number(int number)
{
    throw number;
}

static void (*volatile throwing_handler)(int) = throw_signal_number;
static volatile std::sig_atomic_t caught_number;

static void catch_signal_number(int number)
{
    try {
        throwing_handler(number);
    } catch (int value) {
        caught_number = value;
    }
}

static void install_handler(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = flags;
    sigaction(number, &action, nullptr);
}

static bool has_action(int number, void (*handler)(int), int flags)
{
    struct sigaction action;
    return sigaction(number, nullptr, &action) == 0 && action.sa_handler == handler
        && action.sa_flags == flags;
}

static bool is_aborted_by_throw(int number, int flags)
{
    pid_t child = fork();
    if (child == 0) {
        rlimit no_core = {};
        setrlimit(RLIMIT_CORE, &no_core);
        close(STDERR_FILENO);
        install_handler(number, throwing_handler, flags);
        raise(number);
        _exit(0);
    }
    int status;
    return waitpid(child, &status, 0) == child && WIFSIGNALED(status)
        && WTERMSIG(status) == SIGABRT;
}

int main()
{
    for (int flags : {0, SA_SIGINFO, SA_NODEFER | SA_RESTART})
        for (int number : {SIGUSR1, SIGABRT}) {
            if (!is_aborted_by_throw(number, flags))
                return std::printf("signal %d, flags %#x: no SIGABRT\n", number, flags);
            install_handler(number, catch_signal_number, flags);
            caught_number = 0;
            raise(number);
            if (caught_number != number || !has_action(number, catch_signal_number, flags))
                return std::printf("signal %d, flags %#x: wrong action\n", number, flags);
            install_handler(number, SIG_DFL, 0);
        }
    std::puts("ok");
}
