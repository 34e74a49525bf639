/* /proc/PID/cmdline and environ show the program's own strings: unchanged at the start, as
 * overwritten afterwards, and separately for a forked child. Needs a real kernel. */
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT_CONTENTS(path, expected) expect_contents(path, expected, sizeof(expected))

static void expect_contents(const char *path, const char *expected, ssize_t expected_size)
{
    char contents[64];
    ssize_t size = read(open(path, O_RDONLY), contents, sizeof contents);
    assert(size == expected_size && memcmp(contents, expected, size) == 0);
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return execle("/proc/self/exe", "name", "", "secret", (char *)NULL,
                      (char *[]){"KEY=value", NULL});
    EXPECT_CONTENTS("/proc/self/cmdline", "name\0\0secret");
    EXPECT_CONTENTS("/proc/self/environ", "KEY=value");
    memset(environ[0] + 4, 'x', 5);
    EXPECT_CONTENTS("/proc/self/environ", "KEY=xxxxx");

    if (fork() == 0) {
        strcpy(argv[0], "a long child title"); /* As setproctitle does, into the environment. */
        EXPECT_CONTENTS("/proc/self/cmdline", "a long child title");
        _exit(0);
    }
    int status = -1;
    wait(&status);
    assert(status == 0);
    EXPECT_CONTENTS("/proc/self/cmdline", "name\0\0secret");
    puts("ok");
}
