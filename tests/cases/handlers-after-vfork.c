/* A handler that a vfork child installs does not replace its parent's, and any number of functions
 * can be handlers. Needs a real kernel. */
#define _GNU_SOURCE
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef void signal_handler(int signal, siginfo_t *info, void *context);

static volatile sig_atomic_t last_handler_id;

#define DEFINE_HANDLER(id)                                                                         \
    static void handle_##id(int signal, siginfo_t *info, void *context)                            \
    {                                                                                              \
        last_handler_id = id;                                                                      \
    }
#define LIST_HANDLER(id) handle_##id,
#define EIGHT_IDS(X, base)                                                                         \
    X(base##0) X(base##1) X(base##2) X(base##3) X(base##4) X(base##5) X(base##6) X(base##7)
#define ALL_IDS(X)                                                                                 \
    EIGHT_IDS(X, 00) EIGHT_IDS(X, 01) EIGHT_IDS(X, 02) EIGHT_IDS(X, 03) EIGHT_IDS(X, 04)
ALL_IDS(DEFINE_HANDLER)

static signal_handler *const handlers[] = {ALL_IDS(LIST_HANDLER)};

/* Returns the previous handler. */
static signal_handler *install_handler(int id)
{
    struct sigaction action = {.sa_sigaction = handlers[id], .sa_flags = SA_SIGINFO};
    sigaction(SIGUSR1, &action, &action);
    return action.sa_sigaction;
}

int main(void)
{
    install_handler(0);
    if (vfork() == 0) {     /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        install_handler(1); /* NOLINT(clang-analyzer-unix.Vfork) */
        _exit(0);
    }
    wait(NULL);
    for (int id = 1; id < sizeof handlers / sizeof *handlers; id++) {
        last_handler_id = -1;
        raise(SIGUSR1);
        assert(last_handler_id == id - 1);
        assert(install_handler(id) == handlers[id - 1]);
    }
    puts("ok");
    return 0;
}
