/* The memory system calls, apart from address selection. */
#include "translate/runtime/memory/address_space.h"

#include "translate/runtime/primitives.h"
#include "translate/runtime/syscalls/constants.h"

/* clang-format off */
static const constant_pair map_flags[] = {
    PAIR(MAP_ANONYMOUS) PAIR(MAP_GROWSDOWN) PAIR(MAP_DENYWRITE) PAIR(MAP_EXECUTABLE)
    PAIR(MAP_LOCKED) PAIR(MAP_NORESERVE) PAIR(MAP_POPULATE) PAIR(MAP_NONBLOCK) PAIR(MAP_STACK)
    PAIR(MAP_HUGETLB) PAIR(MAP_FIXED_NOREPLACE)
};
/* clang-format on */

/* The other bits have a meaning of their own on some CPUs. */
enum { PROTECTIONS = PROT_READ | PROT_WRITE | PROT_EXEC | PROT_GROWSDOWN | PROT_GROWSUP };

int32_t pexe_sys_mprotect(word address, word size, word protection)
{
    if (protection & ~(PROTECTIONS | PORTABLE_PROT_SEM))
        return -PORTABLE_EINVAL;
    return (int32_t)KERNEL(__NR_mprotect, address, size, protection & PROTECTIONS);
}

int32_t pexe_sys_mmap2(word address, word size, word protection, word flags, word fd, word offset)
{
    constexpr word architecture_flags = 0xc0;
    if (!is_mappable(address, size)) {
        if (flags & (PORTABLE_MAP_FIXED | PORTABLE_MAP_FIXED_NOREPLACE))
            return address < GUARD_SIZE ? -PORTABLE_EPERM : -PORTABLE_ENOMEM;
        address = 0;
    }
    flags = CONVERT_BITS(flags & ~architecture_flags, map_flags, TO_NATIVE);
    return (int32_t)map_memory(address, size, protection & PROTECTIONS, flags, fd, offset);
}

int32_t pexe_sys_mremap(word old, word old_size, word new_size, word flags, word new)
{
    if (flags & MREMAP_FIXED && !is_mappable(new, new_size))
        return -PORTABLE_EINVAL;
    long result = remap_memory(old, old_size, new_size, flags, flags & MREMAP_FIXED ? new : 0);
    /* ENOMEM may be detected before the kernel has validated the old range. */
    if (result == -PORTABLE_ENOMEM && KERNEL(__NR_msync, old, old_size, MS_ASYNC) < 0)
        return -PORTABLE_EFAULT;
    return (int32_t)result;
}

int32_t pexe_sys_remap_file_pages(word address, word size, word protection, word offset, word flags)
{
    return (int32_t)KERNEL(__NR_remap_file_pages, address, size, protection, offset,
                           CONVERT_BITS(flags, map_flags, TO_NATIVE));
}

int32_t pexe_sys_shmat(word id, word address, word flags)
{
    constexpr word portable_alignment = 0x40000; /* SHMLBA in the SDK. */
    if (flags & SHM_RND)
        address &= -portable_alignment;
    if (address && !is_mappable(address, 1))
        return -PORTABLE_EINVAL;
    return (int32_t)attach_segment(id, address, flags);
}

/* The break never moves, which is how the kernel too reports that it is out of memory. */
int32_t pexe_sys_brk(word requested_break)
{
    extern char image_end[] __asm__("_end");
    (void)requested_break;
    return (int32_t)to_address(image_end);
}

static struct {
    word address, size;
    alignas(16) char stack[512];
} exiting_thread;

static void unmap_then_exit(void *unused)
{
    (void)unused;
    pexe_sys_munmap(exiting_thread.address, exiting_thread.size);
    for (;;)
        pexe_sys_exit(0);
}

/* The caller has blocked signals, and holds a lock that only its exit releases. */
[[noreturn]] void pexe_unmap_and_exit(word address, word size)
{
    exiting_thread.address = address;
    exiting_thread.size = size;
    pexe_call_on_stack(nullptr, unmap_then_exit,
                       exiting_thread.stack + sizeof exiting_thread.stack);
}
