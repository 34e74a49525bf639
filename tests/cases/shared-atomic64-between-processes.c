/* Expected: a 64-bit atomic loses no increments between two processes. */
#define _GNU_SOURCE
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INCREMENT_COUNT = 30000 };

int main(void)
{
    atomic_ullong *counter =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    for (int index = 0; index < INCREMENT_COUNT; index++)
        atomic_fetch_add(counter, 1);
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
    if (*counter == 2 * INCREMENT_COUNT)
        return puts("ok") < 0;
    printf("counter=%llu, expected %d\n", *counter, 2 * INCREMENT_COUNT);
    return 1;
}
