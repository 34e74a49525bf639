/* Mappings under a 32-bit kernel, which places them itself. */
#include "translate/runtime/memory/address_space.h"
#include "translate/runtime/syscalls/ipc.h"

/* Records a system call's result, which is the address of `size` new bytes or an error. */
static long record_mapping(long result, word size, bool is_shared)
{
    if (!is_error(result))
        set_pages_shared(result, size, is_shared);
    return result;
}

long map_memory(word address, word size, word protection, word flags, word fd, word offset)
{
    long result = KERNEL(__NR_mmap2, address, size, protection, flags, fd, offset);
    if ((word)result < GUARD_SIZE) { /* The kernel's last choice, if vm.mmap_min_addr is lower. */
        KERNEL(__NR_munmap, result, size);
        return -PORTABLE_ENOMEM;
    }
    return record_mapping(result, size, (flags & MAP_TYPE) != MAP_PRIVATE);
}

int32_t pexe_sys_munmap(word address, word size)
{
    return KERNEL(__NR_munmap, address, size);
}

long remap_memory(word old, word old_size, word new_size, word flags, word new)
{
    bool is_shared = is_shared_address(old);
    return record_mapping(KERNEL(__NR_mremap, old, old_size, new_size, flags, new), new_size,
                          is_shared);
}

long attach_segment(word id, word address, word flags)
{
    struct shmid64_ds status = {};
    long error = TRACKS_SHARED_PAGES ? kernel_shmctl(id, IPC_STAT, &status) : 0;
    return error ? error : record_mapping(kernel_shmat(id, address, flags), status.shm_segsz, true);
}

int32_t pexe_sys_shmdt(word address)
{
    return kernel_shmdt(address);
}

/* The kernel grows its own stack. */
void grow_main_stack(uint64_t limit)
{
    (void)limit;
}
