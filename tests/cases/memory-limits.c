/* The main stack obeys the current RLIMIT_STACK, and its unused part counts against no limit.
 * Needs a real kernel. */
#define _GNU_SOURCE
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

__attribute__((noinline)) static void use_stack(void)
{
    volatile char buffer[2 * MIB];
    for (size_t index = sizeof buffer; index; index -= 1024)
        buffer[index - 1] = 1;
}

static void map_memory(void)
{
    assert(mmap(NULL, MIB, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

static void attach_segment(void)
{
    int segment = shmget(IPC_PRIVATE, MIB, 0600);
    void *attached = shmat(segment, NULL, 0);
    shmctl(segment, IPC_RMID, NULL);
    assert(attached != (void *)-1);
}

static int run_with_limit(void (*function)(void), int resource, rlim_t limit)
{
    int status = -1;
    if (fork() == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        assert(setrlimit(resource, &(struct rlimit){limit, limit}) == 0);
        function();
        _exit(0);
    }
    wait(&status);
    return status;
}

int main(int argc, char **argv) /* With parameters, it is not linked with the other cases. */
{
    assert(run_with_limit(use_stack, RLIMIT_STACK, 3 * MIB) == 0);
    assert(WTERMSIG(run_with_limit(use_stack, RLIMIT_STACK, MIB)) == SIGSEGV);
    assert(run_with_limit(map_memory, RLIMIT_DATA, 7 * MIB) == 0);
    assert(run_with_limit(map_memory, RLIMIT_AS, 7 * MIB) == 0);
    assert(run_with_limit(attach_segment, RLIMIT_AS, 7 * MIB) == 0);

    /* MIPS represents infinity as 2^31 - 1. */
    assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){3ULL << 30, RLIM_INFINITY}) == 0);
    assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){3ULL << 30, (3ULL << 30) - 1}) < 0);
    puts("ok");
    return 0;
}
