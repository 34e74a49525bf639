/* Expected: MAP_SHARED_VALIDATE | MAP_SYNC on a file without DAX fails with EOPNOTSUPP. */
/* Needs a real kernel. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
    int fd = memfd_create("case", 0);
    if (fd < 0 || ftruncate(fd, 65536) != 0)
        return perror("memfd_create"), 2;
    void *address =
        mmap(NULL, 65536, PROT_READ | PROT_WRITE, MAP_SHARED_VALIDATE | MAP_SYNC, fd, 0);
    if (address != MAP_FAILED || errno != EOPNOTSUPP)
        return printf("mmap gave %p with errno %d, expected EOPNOTSUPP\n", address, errno), 1;
    puts("ok");
}
