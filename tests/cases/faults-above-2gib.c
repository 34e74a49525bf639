/* Every kind of access to an unmapped address above 2 GiB raises SIGSEGV, whatever the action for
 * SIGBUS, and SIGBUS itself still works. Needs a real kernel. */
#define _GNU_SOURCE
#include <assert.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static char *volatile unmapped = (char *)0xc0001000;
static char *volatile past_end_of_file;
static sigjmp_buf recovery_point;
static siginfo_t fault;

static void record_fault(int signal, siginfo_t *info, void *context)
{
    fault = *info;
    siglongjmp(recovery_point, 1);
}

static void store_byte(char *address)
{
    *(volatile char *)address = 1;
}

static void store_double(char *address)
{
    *(volatile double *)address = getpid();
}

static void load_with_offset(char *address)
{
    char *volatile base = address + 64;
    (void)((volatile int *)base)[-16];
}

static void add_atomically(char *address)
{
    __atomic_fetch_add((uint32_t *)address, 1, __ATOMIC_SEQ_CST);
}

static void call_function(char *address)
{
    ((void (*)(void))address)();
}

static void expect_fault(void (*volatile access)(char *), char *address, int signal)
{
    fault.si_signo = 0;
    if (!sigsetjmp(recovery_point, 1))
        access(address);
    assert(fault.si_signo == signal && fault.si_addr == address);
}

static int get_fatal_signal(char *address)
{
    int status = 0;
    if (fork() == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        store_byte(address);
        _exit(0);
    }
    wait(&status);
    return WTERMSIG(status);
}

int main(void)
{
    struct sigaction action;
    past_end_of_file = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0);
    sigaction(SIGBUS, NULL, &action);
    assert(action.sa_handler == SIG_DFL && action.sa_flags == 0);
    assert(get_fatal_signal(unmapped) == SIGSEGV);
    assert(get_fatal_signal(past_end_of_file) == SIGBUS);

    action = (struct sigaction){.sa_sigaction = record_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    action.sa_flags |= SA_RESETHAND;
    for (int round = 0; round < 3; round++) {
        if (round == 1)
            sigaction(SIGBUS, &action, NULL);
        expect_fault(store_byte, unmapped + 1, SIGSEGV);
        expect_fault(store_double, unmapped, SIGSEGV);
        expect_fault(load_with_offset, unmapped, SIGSEGV);
        expect_fault(add_atomically, unmapped, SIGSEGV);
        expect_fault(call_function, unmapped, SIGSEGV);
        if (round == 1)
            expect_fault(store_byte, past_end_of_file, SIGBUS);
    }
    puts("ok");
    return 0;
}
