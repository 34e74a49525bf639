/* ppoll and pselect6 treat read-only timeouts, padding and large counts as Linux does.
 * Needs a real kernel. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

struct padded_timespec {
    int64_t seconds;
    int32_t nanoseconds, padding;
};

static void check_timeouts(void)
{
    static const struct padded_timespec constants[] = {{0, 1000000, 0}, {0, 1000000, -1}};
    for (int index = 0; index < 2; index++) {
        struct padded_timespec variable = constants[index];
        assert(syscall(SYS_ppoll, NULL, 0, &constants[index], NULL, 8) == 0);
        assert(syscall(SYS_pselect6, 0, NULL, NULL, NULL, &constants[index], NULL) == 0);
        assert(syscall(SYS_ppoll, NULL, 0, &variable, NULL, 8) == 0);
        assert(variable.seconds == 0 && variable.nanoseconds == 0);
    }
}

/* Returns `size` zero bytes that an inaccessible page follows. */
static void *map_before_guard(size_t size)
{
    size_t page_size = getpagesize();
    char *pages = mmap(NULL, 2 * page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(mprotect(pages, page_size, PROT_READ | PROT_WRITE) == 0);
    return pages + page_size - size;
}

static void select_descriptor(int fd, int count, size_t word_count)
{
    uint32_t *set = map_before_guard(word_count * sizeof *set);
    set[fd / 32] = 1u << fd % 32;
    assert(syscall(SYS_pselect6, count, NULL, set, NULL, NULL, NULL) == 1);
    assert(set[fd / 32] == 1u << fd % 32);
}

int main(void)
{
    int ends[2];
    check_timeouts();
    assert(pipe(ends) == 0);
    for (int count = 1025; count < 1 << 30; count = count * 7 + 1)
        select_descriptor(ends[1], count, 32);

    assert(setrlimit(RLIMIT_NOFILE, &(struct rlimit){2048, 2048}) == 0);
    assert(dup2(ends[1], 1030) == 1030);
    select_descriptor(1030, 1031, 33);
    select_descriptor(1030, 1050, 33);
    assert(poll(map_before_guard(sizeof(struct pollfd)), 100000, 0) < 0 && errno == EINVAL);
    puts("ok");
    return 0;
}
