/* Expected: select with nfds above the size of fd_set works while the descriptor table is small;
 * Linux clamps nfds. */
/* Needs a real kernel. */
#include <stdio.h>
#include <sys/select.h>
#include <unistd.h>

int main(void)
{
    int ends[2];
    fd_set writable;
    if (pipe(ends) != 0)
        return 2;
    FD_ZERO(&writable);
    FD_SET(ends[1], &writable);
    if (select(1048576 + 1, NULL, &writable, NULL, NULL) != 1)
        return perror("select"), 1;
    puts("ok");
}
