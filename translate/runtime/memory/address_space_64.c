/* Mappings under a 64-bit kernel. It puts nothing below 4 GiB unless asked, so the runtime selects
 * an address for every mapping.
 *
 * The page map only proposes addresses, and the kernel decides whether a range is free. The map can
 * be wrong in both directions: a debugger maps pages, a mapping grows down, fork omits a
 * MADV_DONTFORK range, or two threads update it in another order than the kernel saw. */
#include "translate/runtime/memory/address_space_64.h"

#include "translate/runtime/memory/address_space.h"
#include "translate/runtime/memory/page_map.h"
#include "translate/runtime/start.h"
#include "translate/runtime/syscalls/ipc.h"

constexpr size_t HUGE_PAGE_SIZE = 2 << 20, ADDRESS_SPACE_SIZE = 1ULL << 32;

/* Before Linux 4.17 the kernel ignores the flag, and takes the address as a hint. */
long map_without_replacing(size_t address, size_t size, word protection, word flags, word fd,
                           size_t offset)
{
    long result = KERNEL(__NR_mmap, address, size, protection,
                         (flags & ~MAP_FIXED) | MAP_FIXED_NOREPLACE, (int32_t)fd, offset);
    if (is_error(result) || (size_t)result == address)
        return result;
    KERNEL(__NR_munmap, result, size);
    return -PORTABLE_EEXIST;
}

long map_placeholder(size_t address, size_t size)
{
    return map_without_replacing(address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static bool is_fully_mapped(size_t address, size_t size)
{
    return KERNEL(__NR_msync, address, size, MS_ASYNC) == 0;
}

static bool is_fully_unmapped(size_t address, size_t size)
{
    return !is_error(map_placeholder(address, size)) && KERNEL(__NR_munmap, address, size) == 0;
}

/* Releases the reserved pages from `address` up to `end` that the kernel has not mapped. */
static void release_unmapped_pages(size_t address, size_t end)
{
    while (address < end) {
        size_t size = end - address;
        for (; !is_fully_mapped(address, size); size = round_up(size / 2, page_size)) {
            if (is_fully_unmapped(address, size)) {
                release_range(address, size);
                break;
            }
            if (size == page_size)
                return; /* A resource limit prevents the probe. */
        }
        address += size;
    }
}

static void synchronize_page_map(void)
{
    size_t limit = get_main_stack_range().start;
    for (size_t address = GUARD_SIZE, end; address < limit; address = end) {
        address = find_next_page(address, limit, true);
        end = find_next_page(address, limit, false);
        release_unmapped_pages(address, end);
    }
}

/* Aligned for huge pages where they could be used, as the kernel would do. Returns 0 on failure. */
static size_t reserve_for_mapping(size_t size, size_t granularity)
{
    size_t address = size % HUGE_PAGE_SIZE == 0 && granularity < HUGE_PAGE_SIZE
        ? reserve_anywhere(size, HUGE_PAGE_SIZE)
        : 0;
    if (!address)
        address = reserve_anywhere(size, granularity);
    if (address)
        return address;
    synchronize_page_map();
    return reserve_anywhere(size, granularity);
}

/* The main stack's range is unmapped until the stack grows, but is not free. */
static bool is_available(size_t address, size_t size)
{
    struct address_range stack = get_main_stack_range();
    return address < ADDRESS_SPACE_SIZE && is_mappable((word)address, size)
        && (address + size <= stack.start || address >= stack.end);
}

/* Records a system call's result, which is the address of `size` new bytes or an error. */
static long record_mapping(long result, size_t size)
{
    if (!is_error(result))
        reserve_unconditionally(result, size);
    return result;
}

/* A range for a system call that can only replace mappings. A placeholder keeps other threads out
 * of it; where a resource limit prevents that, the reservation in the page map does. */
struct destination {
    size_t address, size;
    bool has_placeholder;
};

static bool occupy_destination(struct destination *destination)
{
    long result = map_placeholder(destination->address, destination->size);
    destination->has_placeholder = !is_error(result);
    return result != -PORTABLE_EEXIST;
}

/* The address is 0 if there is no free range. A range that is found occupied stays reserved. */
static struct destination find_destination(size_t size)
{
    struct destination destination = {.size = size};
    do
        destination.address = reserve_for_mapping(size, page_size);
    while (destination.address && !occupy_destination(&destination));
    return destination;
}

static void remove_placeholder(const struct destination *destination)
{
    if (destination->has_placeholder)
        KERNEL(__NR_munmap, destination->address, destination->size);
}

/* Returns -EEXIST if the range is occupied. MAP_SHARED_VALIDATE rejects MAP_FIXED_NOREPLACE. */
static long map_at(size_t address, size_t size, word protection, word flags, word fd, size_t offset)
{
    if ((flags & MAP_TYPE) != MAP_SHARED_VALIDATE)
        return map_without_replacing(address, size, protection, flags, fd, offset);
    struct destination destination = {.address = address, .size = size};
    if (!occupy_destination(&destination))
        return -PORTABLE_EEXIST;
    long result =
        KERNEL(__NR_mmap, address, size, protection, flags | MAP_FIXED, (int32_t)fd, offset);
    if (is_error(result))
        remove_placeholder(&destination);
    return result;
}

static size_t get_mapping_granularity(word flags)
{
    word logarithm = flags >> MAP_HUGE_SHIFT & MAP_HUGE_MASK;
    if (!(flags & MAP_HUGETLB))
        return page_size;
    return logarithm ? MAX((size_t)1 << logarithm, page_size) : page_size * (page_size / 8);
}

long map_memory(word hint, word length, word protection, word flags, word fd, word offset_units)
{
    size_t granularity = get_mapping_granularity(flags), size = round_up(length, granularity);
    size_t offset = (size_t)offset_units * 4096;
    bool is_fixed = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
    if (!size)
        return -PORTABLE_EINVAL;
    if (size >= ADDRESS_SPACE_SIZE)
        return -PORTABLE_ENOMEM;
    if (is_fixed && (hint % granularity || !is_mappable(hint, size)))
        return -PORTABLE_EINVAL;
    if (is_fixed && !(flags & MAP_FIXED_NOREPLACE))
        return record_mapping(KERNEL(__NR_mmap, hint, size, protection, flags, (int32_t)fd, offset),
                              size);

    size_t address = hint & -granularity;
    long result = -PORTABLE_EEXIST;
    if (is_available(address, size))
        result = record_mapping(map_at(address, size, protection, flags, fd, offset), size);
    /* A range that is found occupied stays reserved. */
    while (result == -PORTABLE_EEXIST && !is_fixed) {
        address = reserve_for_mapping(size, granularity);
        if (!address)
            return -PORTABLE_ENOMEM;
        result = map_at(address, size, protection, flags, fd, offset);
        if (is_error(result) && result != -PORTABLE_EEXIST)
            release_range(address, size);
    }
    return result;
}

int32_t pexe_sys_munmap(word address, word length)
{
    size_t size = round_up(length, page_size);
    if (address + size > ADDRESS_SPACE_SIZE)
        return -PORTABLE_EINVAL;
    long result = KERNEL(__NR_munmap, address, size);
    if (result == 0)
        release_range(address, size);
    return (int32_t)result;
}

static long resize_in_place(word address, size_t old_size, size_t new_size)
{
    bool grows = new_size > old_size;
    if (grows && !is_available(address + old_size, new_size - old_size))
        return -PORTABLE_ENOMEM;
    long result = KERNEL(__NR_mremap, address, old_size, new_size, 0);
    if (!is_error(result) && grows)
        reserve_unconditionally(address + old_size, new_size - old_size);
    else if (!is_error(result))
        release_range(address + new_size, old_size - new_size);
    return result;
}

long remap_memory(word old, word old_length, word new_length, word flags, word new)
{
    size_t old_size = round_up(old_length, page_size), new_size = round_up(new_length, page_size);
    if (flags & ~(MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP) || (old | new) % page_size
        || !new_size || (flags && !(flags & MREMAP_MAYMOVE)) || old + old_size > ADDRESS_SPACE_SIZE)
        return -PORTABLE_EINVAL;
    if (!(flags & (MREMAP_FIXED | MREMAP_DONTUNMAP)) && (old_size || !flags)) {
        long result = resize_in_place(old, old_size, new_size);
        if (result != -PORTABLE_ENOMEM || !flags)
            return result;
    }

    struct destination destination =
        new ? (struct destination){.address = new, .size = new_size} : find_destination(new_size);
    if (!destination.address)
        return -PORTABLE_ENOMEM;
    long result =
        KERNEL(__NR_mremap, old, old_size, new_size, flags | MREMAP_FIXED, destination.address);
    if (is_error(result) && !new) {
        remove_placeholder(&destination);
        release_range(destination.address, new_size);
    }
    if (!is_error(result) && !(flags & MREMAP_DONTUNMAP))
        release_range(old, old_size);
    return record_mapping(result, new_size);
}

long attach_segment(word id, word address, word flags)
{
    struct shmid64_ds status;
    long result = kernel_shmctl(id, IPC_STAT, &status);
    if (result < 0)
        return result;
    size_t size = round_up(status.shm_segsz, page_size);
    if (size >= ADDRESS_SPACE_SIZE)
        return -PORTABLE_ENOMEM;
    if (address) {
        bool is_valid = address % page_size == 0
            && (flags & SHM_REMAP ? is_mappable(address, size) : is_available(address, size));
        return is_valid ? record_mapping(kernel_shmat(id, address, flags), size) : -PORTABLE_EINVAL;
    }
    if (flags & SHM_REMAP)
        return -PORTABLE_EINVAL;

    struct destination destination = find_destination(size);
    if (!destination.address)
        return -PORTABLE_ENOMEM;
    result = kernel_shmat(id, destination.address, flags | SHM_REMAP);
    if (is_error(result)) {
        remove_placeholder(&destination);
        release_range(destination.address, size);
    }
    return result;
}

/* The kernel does not report the size that it unmapped. */
int32_t pexe_sys_shmdt(word address)
{
    long result = kernel_shmdt(address);
    size_t stack_start = get_main_stack_range().start;
    size_t limit = address < stack_start ? stack_start : ADDRESS_SPACE_SIZE;
    if (result == 0)
        release_unmapped_pages(address, find_next_page(address, limit, false));
    return (int32_t)result;
}
