/* Goes between a runtime and the kernel, and plays a kernel that an emulator cannot.
 *
 *   MOCK_OLD_KERNEL=1    Linux 4.4: later calls, flags and options are unknown
 *   MOCK_PAGE_SIZE=N     pages have that size, and a misaligned call is rejected
 *
 * The runtime's own pexe_start and pexe_enter_kernel have been renamed real_NAME. */
#include <asm/socket.h>
#include <asm/unistd.h>
#include <linux/auxvec.h>
#include <linux/errno.h>
#include <linux/mman.h>
#include <linux/wait.h>
#include <stdbool.h>

#ifdef __mips__
#define SEVENTH(argument) argument,
#else
#define SEVENTH(argument)
#endif
#define PARAMETERS                                                                                 \
    long a, long b, long c, long d, long e, long f, SEVENTH(long g) long number, long cancel

#ifdef __NR_mmap2
enum { MMAP = __NR_mmap2, OFFSET_UNIT = 4096 };
#else
enum { MMAP = __NR_mmap, OFFSET_UNIT = 1 };
#endif

void pexe_start(unsigned long *stack), real_pexe_start(unsigned long *stack);
long pexe_enter_kernel(PARAMETERS), real_pexe_enter_kernel(PARAMETERS);

static bool is_old;
static unsigned long page_size;

static unsigned long get_setting(char **environment, const char *prefix)
{
    for (; *environment; environment++) {
        const char *text = *environment, *expected = prefix;
        while (*expected && *text == *expected)
            text++, expected++;
        unsigned long value = 0;
        while (!*expected && *text)
            value = value * 10 + (*text++ - '0');
        if (value)
            return value;
    }
    return 0;
}

void pexe_start(unsigned long *stack)
{
    unsigned long *entry = stack + stack[0] + 2;
    is_old = get_setting((char **)entry, "MOCK_OLD_KERNEL=");
    page_size = get_setting((char **)entry, "MOCK_PAGE_SIZE=");
    while (*entry++)
        continue;
    for (; entry[0] != AT_NULL; entry += 2)
        if (entry[0] == AT_PAGESZ && page_size)
            entry[1] = page_size;
    real_pexe_start(stack);
}

static long call(long number, long a, long b, long c, long d, long e, long f)
{
    return real_pexe_enter_kernel(a, b, c, d, e, f, SEVENTH(0) number, 0);
}

static long round_up_to_pages(long size)
{
    return (long)((size + page_size - 1) & -page_size);
}

/* Returns an aligned address at which that much is free. */
static long find_free_range(long size)
{
    long padded = size + (long)page_size;
    long room = call(MMAP, 0, padded, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long start = round_up_to_pages(room);
    if (start != room)
        call(__NR_munmap, room, start - room, 0, 0, 0, 0);
    call(__NR_munmap, start + size, room + padded - start - size, 0, 0, 0, 0);
    return start;
}

static long map_pages(long address, long size, long protection, long flags, long fd, long offset)
{
    if (offset % (page_size / OFFSET_UNIT) || (flags & MAP_FIXED && address % page_size))
        return -EINVAL;
    long result = call(MMAP, address & -page_size, size, protection, flags, fd, offset);
    if ((unsigned long)result > -4096UL || result % page_size == 0)
        return result;
    call(__NR_munmap, result, size, 0, 0, 0, 0);
    return call(MMAP, find_free_range(size), size, protection, flags | MAP_FIXED, fd, offset);
}

static long remap_pages(long old, long old_size, long size, long flags, long new)
{
    if (old % page_size || (flags & MREMAP_FIXED && new % page_size))
        return -EINVAL;
    if (flags != MREMAP_MAYMOVE)
        return call(__NR_mremap, old, old_size, size, flags, new, 0);
    return call(__NR_mremap, old, old_size, size, flags | MREMAP_FIXED, find_free_range(size), 0);
}

long pexe_enter_kernel(PARAMETERS)
{
    if (is_old) {
        if (number > __NR_mlock2 && number < __NR_faccessat2 + 100)
            return -ENOSYS;
        if (number == __NR_waitid && a == P_PGID && b == 0)
            return -EINVAL;
        if ((number == __NR_setsockopt || number == __NR_getsockopt) && b == SOL_SOCKET
            && c >= SO_TIMESTAMP_NEW && c <= SO_SNDTIMEO_NEW)
            return -ENOPROTOOPT;
        if (number == MMAP)
            d &= ~MAP_FIXED_NOREPLACE;
    }
    if (page_size && number == MMAP)
        return map_pages(a, round_up_to_pages(b), c, d, e, f);
    if (page_size && number == __NR_mremap)
        return remap_pages(a, round_up_to_pages(b), round_up_to_pages(c), d, e);
    if (page_size
        && (number == __NR_munmap || number == __NR_mprotect || number == __NR_madvise
            || number == __NR_msync || number == __NR_mincore))
        return a % page_size ? -EINVAL : call(number, a, round_up_to_pages(b), c, 0, 0, 0);
    return real_pexe_enter_kernel(a, b, c, d, e, f, SEVENTH(g) number, cancel);
}
