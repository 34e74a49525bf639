/* The kernel's System V calls. Where it has the ipc multiplexer, old kernels have nothing else. */
#pragma once

#include "translate/runtime/kernel.h"

#ifdef __NR_ipc
#define KERNEL_IPC(cancel, name, NAME, direct, multiplexed)                                        \
    KERNEL_OR_CANCEL(cancel, __NR_ipc, IPCCALL(1, NAME), UNWRAP multiplexed)
#else
#define KERNEL_IPC(cancel, name, NAME, direct, multiplexed)                                        \
    KERNEL_OR_CANCEL(cancel, __NR_##name, UNWRAP direct)
#endif
#define UNWRAP(...) __VA_ARGS__

/* A 32-bit kernel uses older structs unless told. */
enum { CURRENT_LAYOUT = IS_64_BIT ? 0 : IPC_64 };

INLINE long kernel_shmctl(word id, word command, void *buffer)
{
    command |= CURRENT_LAYOUT;
    return KERNEL_IPC(0, shmctl, SHMCTL, (id, command, buffer), (id, command, 0, buffer));
}

INLINE long kernel_shmat(word id, word address, word flags)
{
#ifdef __NR_ipc
    long attached = 0, result = KERNEL(__NR_ipc, SHMAT, id, flags, &attached, address);
    return result < 0 ? result : attached;
#else
    return KERNEL(__NR_shmat, id, address, flags);
#endif
}

INLINE long kernel_shmdt(word address)
{
    return KERNEL_IPC(0, shmdt, SHMDT, (address), (0, 0, 0, address));
}
