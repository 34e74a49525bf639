/* Expected: in a forked child, MAP_FIXED_NOREPLACE succeeds where the parent had a MADV_DONTFORK
 * mapping. */
/* Needs a real kernel. */
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    char *area = mmap(NULL, 65536, PROT_READ, flags, -1, 0);
    if (area == MAP_FAILED || madvise(area, 65536, MADV_DONTFORK) != 0)
        return 2;
    if (fork() == 0) {
        if (mmap(area, 65536, PROT_READ, flags | MAP_FIXED_NOREPLACE, -1, 0) != area)
            perror("mmap(MAP_FIXED_NOREPLACE)"), _exit(1);
        _exit(0);
    }
    int status;
    wait(&status);
    if (status == 0)
        puts("ok");
    return status != 0;
}
