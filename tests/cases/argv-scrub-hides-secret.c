/* Expected: after a program overwrites an argument (as database clients do with a password),
 * /proc/self/cmdline no longer contains it. */
/* Needs a real kernel. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2) {
        execl("/proc/self/exe", argv[0], "--password=hunter2", (char *)NULL);
        perror("execl /proc/self/exe");
        return 1;
    }
    memset(argv[1], 'x', strlen(argv[1]));
    char command_line[4096];
    ssize_t size = read(open("/proc/self/cmdline", O_RDONLY), command_line, sizeof command_line);
    int has_secret = size < 0 || memmem(command_line, size, "hunter2", 7);
    puts(has_secret ? "/proc/self/cmdline still contains the overwritten argument" : "ok");
    return has_secret;
}
