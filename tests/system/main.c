#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <time.h>

#include "check.h"

static struct check *checks;

void add_check(struct check *check)
{
    check->next = checks;
    checks = check;
}

void expect_equal(const char *file, int line, long long actual, long long expected)
{
    if (actual != expected) {
        dprintf(1, "%s:%d: got %lld, expected %lld (errno %d)\n", file, line, actual, expected,
                errno);
        _exit(1);
    }
}

long expect_success(const char *file, int line, long result)
{
    expect_equal(file, line, result < 0 ? result : 0, 0);
    return result;
}

int wait_for_child(pid_t child)
{
    int status = 0;
    EQUAL(waitpid(child, &status, 0), child);
    return status;
}

int run_in_child(void (*function)(void))
{
    pid_t child = OK(fork());
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        close(STDERR_FILENO); /* An emulator announces crashes there. */
        function();
        _exit(0);
    }
    return wait_for_child(child);
}

size_t limit_to_memory(size_t size)
{
    struct sysinfo system;
    OK(sysinfo(&system));
    while (size > (uint64_t)system.totalram * system.mem_unit / 4)
        size /= 2;
    return size;
}

char *map_private(size_t size)
{
    char *area = mmap(NULL, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    TRUE(area != MAP_FAILED);
    return area;
}

int create_temporary_file(void)
{
    char name[] = "scratch-XXXXXX";
    int file = OK(mkstemp(name));
    OK(unlink(name));
    return file;
}

long long get_milliseconds(void)
{
    struct timespec now;
    OK(clock_gettime(CLOCK_MONOTONIC, &now));
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return *state >> 32;
}

int main(int argc, char **argv)
{
    for (struct check *check = checks; check; check = check->next) {
        if (argc == 1) {
            puts(check->name);
        } else if (strcmp(argv[1], check->name) == 0) {
            check->run();
            puts("ok");
        }
    }
    return 0;
}
