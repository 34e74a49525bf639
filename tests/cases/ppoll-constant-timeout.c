/* Expected: the ppoll system call accepts a timeout in read-only memory; Linux ignores a fault on
 * writing it back. */
/* Needs a real kernel. */
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
    static const struct timespec timeout = {0, 1000000};
    if (syscall(SYS_ppoll, NULL, 0, &timeout, NULL, 8) != 0)
        return perror("ppoll"), 1;
    puts("ok");
}
