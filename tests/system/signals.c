#include <aio.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>

#include "check.h"

static volatile sig_atomic_t caught;
static siginfo_t caught_info;

static void record_signal(int number)
{
    caught = number;
}

static void record_signal_info(int number, siginfo_t *info, void *context)
{
    caught = number;
    caught_info = *info;
    sigaddset(&((ucontext_t *)context)->uc_sigmask, SIGWINCH);
}

static void catch_with_details(int number)
{
    OK(sigaction(number,
                 &(struct sigaction){.sa_sigaction = record_signal_info, .sa_flags = SA_SIGINFO},
                 NULL));
}

static sigset_t block(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    OK(sigprocmask(SIG_BLOCK, &set, NULL));
    return set;
}

CHECK(every_signal)
{
#ifdef SIGSTKFLT
    const int unpaired_signal = SIGSTKFLT;
#else
    const int unpaired_signal = SIGEMT;
#endif
    /* An emulator keeps some of the last ones, and has no host signal for MIPS's odd one. */
    for (int number = 1; number < SIGRTMAX - 4; number++) {
        if (number == SIGKILL || number == SIGSTOP || number == unpaired_signal
            || (number > SIGSYS && number < SIGRTMIN))
            continue;
        TRUE(signal(number, record_signal) != SIG_ERR);
        OK(raise(number));
        EQUAL(caught, number);
    }
    FAILS(kill(getpid(), 200), EINVAL);
}

static void check_details(int number, siginfo_t *info, void *context)
{
    EQUAL(info && context ? info->si_signo : 0, number);
}

CHECK(changing_a_handler_under_its_signal)
{
    const struct sigaction informed = {.sa_sigaction = check_details, .sa_flags = SA_SIGINFO};
    signal(SIGALRM, record_signal);
    OK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL));
    for (long long end = get_milliseconds() + 40; get_milliseconds() < end;) {
        OK(sigaction(SIGALRM, &informed, NULL));
        signal(SIGALRM, record_signal);
    }
}

CHECK(actions_read_back)
{
    const int flags = SA_SIGINFO | SA_RESTART | SA_NOCLDWAIT | SA_ONSTACK | SA_RESETHAND;
    struct sigaction action = {.sa_sigaction = record_signal_info, .sa_flags = flags}, back;
    sigaddset(&action.sa_mask, SIGUSR2);
    sigaddset(&action.sa_mask, SIGRTMIN + 1);
    OK(sigaction(SIGUSR1, &action, NULL));
    OK(sigaction(SIGUSR1, NULL, &back));
    TRUE(back.sa_sigaction == record_signal_info);
    EQUAL(back.sa_flags & (flags | SA_NODEFER | SA_NOCLDSTOP), flags);
    for (int number = 1; number < SIGRTMAX; number++)
        EQUAL(sigismember(&back.sa_mask, number), number == SIGUSR2 || number == SIGRTMIN + 1);
    OK(raise(SIGUSR1));
    TRUE(signal(SIGUSR1, record_signal) == SIG_DFL);
    OK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = SIG_IGN}, &back));
    TRUE(back.sa_handler == record_signal && !(back.sa_flags & SA_SIGINFO));
}

CHECK(queued_values_and_context)
{
    catch_with_details(SIGUSR2);
    OK(sigqueue(getpid(), SIGUSR2, (union sigval){.sival_ptr = &caught_info}));
    EQUAL(caught_info.si_signo, SIGUSR2);
    EQUAL(caught_info.si_code, SI_QUEUE);
    EQUAL(caught_info.si_pid, getpid());
    TRUE(caught_info.si_value.sival_ptr == &caught_info);
    sigset_t now;
    OK(sigprocmask(SIG_BLOCK, NULL, &now));
    TRUE(sigismember(&now, SIGWINCH) && !sigismember(&now, SIGUSR2));
}

CHECK(suspending_for_a_child)
{
    sigset_t none;
    sigemptyset(&none);
    block(SIGCHLD);
    catch_with_details(SIGCHLD);
    pid_t child = OK(fork());
    if (child == 0)
        _exit(SIGUSR1);
    FAILS(sigsuspend(&none), EINTR);
    EQUAL(caught_info.si_pid, child);
    EQUAL(caught_info.si_code, CLD_EXITED);
    EQUAL(caught_info.si_status, SIGUSR1);
}

CHECK(timer_signals)
{
    timer_t timer;
    siginfo_t info;
    struct itimerspec left;
    sigset_t set = block(SIGUSR1);
    FAILS(sigtimedwait(&set, &info, &(struct timespec){0, 1000}), EAGAIN);
    struct sigevent event = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1, .sigev_value.sival_int = -5};
    OK(timer_create(CLOCK_MONOTONIC, &event, &timer));
    OK(timer_settime(timer, 0, &(struct itimerspec){{7, 8}, {0, 1000000}}, NULL));
    EQUAL(sigwaitinfo(&set, &info), SIGUSR1);
    EQUAL(info.si_code, SI_TIMER);
    EQUAL(info.si_value.sival_int, -5);
    OK(timer_gettime(timer, &left));
    EQUAL(left.it_interval.tv_sec * 10 + left.it_interval.tv_nsec, 78);
    OK(timer_delete(timer));
}

CHECK(asynchronous_read)
{
    char byte = 1;
    siginfo_t info;
    sigset_t set = block(SIGUSR1);
    struct aiocb request = {
        .aio_fildes = create_temporary_file(), .aio_buf = &byte, .aio_nbytes = 1};
    request.aio_sigevent = (struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    OK(ftruncate(request.aio_fildes, 1));
    OK(aio_read(&request));
    EQUAL(sigwaitinfo(&set, &info), SIGUSR1);
    EQUAL(info.si_code, SI_ASYNCIO);
    EQUAL(aio_return(&request) * 10 + byte, 10);
}

CHECK(signals_from_a_descriptor)
{
    struct signalfd_siginfo record;
    sigset_t set = block(SIGUSR2);
    int copy = OK(dup(OK(signalfd(-1, &set, SFD_NONBLOCK))));
    FAILS(read(copy, &record, sizeof record), EAGAIN);
    OK(raise(SIGUSR2));
    EQUAL(read(copy, &record, sizeof record), sizeof record);
    EQUAL(record.ssi_signo, SIGUSR2);
    EQUAL(record.ssi_pid, getpid());
}

CHECK(interrupted_sleep)
{
    struct timespec left;
    struct itimerval timer;
    OK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = record_signal}, NULL));
    OK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 50000}, {0, 10000}}, NULL));
    FAILS(nanosleep(&(struct timespec){5000000000, 0}, &left), EINTR);
    TRUE(left.tv_sec > 4999999900 && left.tv_sec <= 5000000000);
    OK(setitimer(ITIMER_REAL, &(struct itimerval){0}, &timer));
    EQUAL(timer.it_interval.tv_usec, 50000);
}

static volatile int zero;

static void divide(void)
{
    zero = getpid() / zero; /* NOLINT(clang-analyzer-core.DivideZero) */
}

static void divide_while_blocked(void)
{
    signal(SIGFPE, record_signal);
    block(SIGFPE);
    divide();
}

static void divide_while_ignored(void)
{
    signal(SIGFPE, SIG_IGN);
    divide();
}

static void exit_with_code(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    _exit(info->si_code == FPE_INTDIV ? 42 : 1);
}

static void divide_with_handler(void)
{
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = exit_with_code, .sa_flags = SA_SIGINFO},
              NULL);
    divide();
}

static void trap(void)
{
    __builtin_trap();
}

CHECK(traps)
{
    EQUAL(WTERMSIG(run_in_child(divide_while_blocked)), SIGFPE);
    EQUAL(WTERMSIG(run_in_child(divide_while_ignored)), SIGFPE);
    EQUAL(run_in_child(divide_with_handler), 42 << 8);
    EQUAL(WTERMSIG(run_in_child(trap)), SIGILL);
    EQUAL(WTERMSIG(run_in_child(abort)), SIGABRT);
}

#ifdef __pexe__
/* 8 is undefined in the portable interface, and is SA_SIGINFO on MIPS. */
CHECK(undefined_action_flag)
{
    struct sigaction action = {.sa_handler = record_signal, .sa_flags = 8};
    OK(sigaction(SIGUSR1, &action, NULL));
    OK(sigaction(SIGUSR1, NULL, &action));
    EQUAL(action.sa_flags & (SA_SIGINFO | SA_NODEFER), 0);
}
#endif
