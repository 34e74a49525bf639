#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "check.h"

enum { ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS, WRITABLE = PROT_READ | PROT_WRITE };

static bool is_mapped(char *page)
{
    return access(page, F_OK) == 0 || errno != EFAULT;
}

CHECK(fixed_mappings)
{
    size_t page = getpagesize();
    char *area = map_private(4 * page);
    area[page] = 1;
    TRUE(mmap(area + page, page, WRITABLE, ANONYMOUS | MAP_FIXED, -1, 0) == area + page);
    EQUAL(area[page], 0);
    OK(munmap(area + 2 * page, page));
    TRUE(!is_mapped(area + 2 * page) && is_mapped(area + 3 * page));
    char *elsewhere = mmap(area, page, WRITABLE, ANONYMOUS, -1, 0);
    TRUE(elsewhere != area && elsewhere != MAP_FAILED);
    FAILS(mmap(area + 1, page, WRITABLE, ANONYMOUS | MAP_FIXED, -1, 0), EINVAL);
    FAILS(mmap(NULL, 0, WRITABLE, ANONYMOUS, -1, 0), EINVAL);
    FAILS(mmap(NULL, page, WRITABLE, MAP_PRIVATE, 999, 0), EBADF);
    FAILS(munmap(area + 1, page), EINVAL);
}

CHECK(mapping_at_a_hint)
{
    size_t page = getpagesize();
    char *area = map_private(4 * page);
    OK(munmap(area + page, page));
    TRUE(mmap(area + page, page, WRITABLE, ANONYMOUS, -1, 0) == area + page);
}

#ifdef __pexe__
CHECK(ends_of_memory_stay_unmapped)
{
    size_t page = getpagesize();
    FAILS(mmap((void *)(65536 - page), page, WRITABLE, ANONYMOUS | MAP_FIXED, -1, 0), EPERM);
    FAILS(mmap((void *)-65536, page, WRITABLE, ANONYMOUS | MAP_FIXED, -1, 0), ENOMEM);
}

/* On AArch64 this bit makes the CPU refuse indirect jumps to ordinary code. */
CHECK(protections_of_one_cpu)
{
    FAILS(mprotect(map_private(1), 1, PROT_READ | 0x10), EINVAL);
}
#endif

CHECK(resizing_in_place)
{
    size_t page = getpagesize();
    char *area = map_private(4 * page);
    area[0] = 'a';
    FAILS(mremap(area, page, 2 * page, 0), ENOMEM);
    TRUE(mremap(area, 4 * page, 2 * page, 0) == area);
    TRUE(!is_mapped(area + 2 * page));
    TRUE(mremap(area, 2 * page, 3 * page, 0) == area);
    EQUAL(area[0], 'a');
}

CHECK(remapping)
{
    size_t page = getpagesize();
    char *area = map_private(4 * page);
    area[0] = 'a';
    char *moved = mremap(area, page, 500 * page, MREMAP_MAYMOVE);
    TRUE(moved != MAP_FAILED && moved != area && moved[0] == 'a' && !is_mapped(area));
    moved[499 * page] = 'z';
    TRUE(mremap(moved, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, area + page) == area + page);
    EQUAL(area[page], 'a');
}

/* Freed address space comes back, however it was freed. */
CHECK(address_space_is_reused)
{
    enum { SIZE = 64 << 20 };
    for (int i = 0; i < 80; i++) {
        char *area = map_private(SIZE);
        char *grown = mremap(area, SIZE, SIZE + SIZE / 2, MREMAP_MAYMOVE);
        TRUE(grown != MAP_FAILED);
        FAILS(mmap(NULL, SIZE, WRITABLE, MAP_PRIVATE, 999, 0), EBADF);
        TRUE(mremap(grown, SIZE + SIZE / 2, SIZE / 4, 0) == grown);
        OK(munmap(grown, SIZE / 4));
    }
}

static void map_and_unmap_repeatedly(uint64_t seed, int rounds)
{
    struct {
        uint32_t *words, mark;
        size_t size;
    } held[16] = {0};
    size_t page = getpagesize();
    for (int round = 0; round < rounds + (int)COUNT_OF(held); round++) {
        __typeof__(*held) *area = &held[round % COUNT_OF(held)];
        if (area->words) {
            EQUAL(area->words[0], area->mark);
            EQUAL(area->words[area->size / 4 - 1], area->mark);
            OK(munmap(area->words, area->size));
            area->words = NULL;
        }
        if (round >= rounds)
            continue;
        area->size = (1 + next_random(&seed) % 150) * page;
        area->words = (void *)map_private(area->size);
        EQUAL(area->words[0], 0);
        area->mark = area->words[0] = area->words[area->size / 4 - 1] = next_random(&seed);
    }
}

static void *map_in_thread(void *seed)
{
    map_and_unmap_repeatedly((uintptr_t)seed, 500);
    return NULL;
}

static void map_in_handler(int number)
{
    int saved = errno;
    map_and_unmap_repeatedly(number, 2);
    errno = saved;
}

static void map_in_child(void)
{
    map_and_unmap_repeatedly(99, 5);
}

CHECK(mapping_from_everywhere_at_once)
{
    pthread_t threads[4];
    signal(SIGALRM, map_in_handler);
    OK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 3000}, {0, 3000}}, NULL));
    for (uintptr_t i = 0; i < COUNT_OF(threads); i++)
        EQUAL(pthread_create(&threads[i], NULL, map_in_thread, (void *)i), 0);
    for (int i = 0; i < 3; i++)
        EQUAL(run_in_child(map_in_child), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        EQUAL(pthread_join(threads[i], NULL), 0);
}

static const char constant[] = "constant";

static void write_to_constant(void)
{
    *(volatile char *volatile){(char *)constant} = 0;
}

CHECK(constants_are_read_only)
{
    EQUAL(WTERMSIG(run_in_child(write_to_constant)), SIGSEGV);
}

CHECK(main_stack_bounds)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    EQUAL(pthread_getattr_np(pthread_self(), &attributes), 0);
    EQUAL(pthread_attr_getstack(&attributes, &lowest, &size), 0);
    TRUE((uintptr_t)&attributes - (uintptr_t)lowest < size && size <= 1 << 30);
    *(volatile char *)lowest = 1;
}

/* On MIPS, the runtime converts these entries in 4 KiB of stack. */
static struct pollfd poll_entries[512] = {{-1, POLLWRNORM, 0}};

static int poll_many_entries(void *entries)
{
    return poll(entries, COUNT_OF(poll_entries), 0);
}

CHECK(system_calls_stop_at_a_guard_page)
{
    size_t page = getpagesize();
    char *below_guard = mmap(NULL, 3 * page, WRITABLE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    OK(mprotect(below_guard + page, page, PROT_NONE));
    OK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    close(STDERR_FILENO); /* An emulator reports crashes there. */
    for (size_t stack_size = 32; stack_size <= 512; stack_size += 16) {
        char *stack_top = below_guard + 2 * page + stack_size;
        wait_for_child(OK(clone(poll_many_entries, stack_top, SIGCHLD, poll_entries)));
        for (size_t i = 0; i < page; i++)
            EQUAL(below_guard[i], 0);
    }
}

CHECK(heap_of_all_sizes)
{
    char *block = NULL;
    for (size_t size = 1; size < limit_to_memory(200 << 20); size = size * 3 + 1) {
        char *grown = realloc(block, size);
        TRUE(grown && (!block || grown[size / 3 - 1] == 'm'));
        block = grown;
        if (block)
            block[size - 1] = 'm';
    }
    free(block);
}
