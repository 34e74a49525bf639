/* System V messages, semaphores and shared memory, and POSIX message queues. */
#include "translate/runtime/syscalls/ipc.h"

#include "translate/runtime/memory/scratch.h"
#include "translate/runtime/syscalls/constants.h"
#include "translate/runtime/syscalls/signal_info.h"
#include "translate/runtime/syscalls/timed_call.h"

#define PERMISSIONS(X, perm)                                                                       \
    X(perm.key) X(perm.uid) X(perm.gid) X(perm.cuid) X(perm.cgid) X(perm.mode) X(perm.seq)
#define QUEUE_FIELDS(X)                                                                            \
    PERMISSIONS(X, msg_perm) X(msg_cbytes) X(msg_qnum) X(msg_qbytes) X(msg_lspid) X(msg_lrpid)
#define SEMAPHORE_FIELDS(X) PERMISSIONS(X, sem_perm) X(sem_nsems)
#define SEGMENT_FIELDS(X)                                                                          \
    PERMISSIONS(X, shm_perm) X(shm_segsz) X(shm_cpid) X(shm_lpid) X(shm_nattch)

#define COPY_TIME(to, from, field)                                                                 \
    ((to)->field = (word)(from).field,                                                             \
     (to)->field##_high = BY_WIDTH((word)((from).field >> 32), (from).field##_high))

int32_t pexe_sys_msgget(word key, word flags)
{
    return (int32_t)KERNEL_IPC(0, msgget, MSGGET, (key, flags), (key, flags));
}

int32_t pexe_sys_semget(word key, word count, word flags)
{
    return (int32_t)KERNEL_IPC(0, semget, SEMGET, (key, count, flags), (key, count, flags));
}

int32_t pexe_sys_shmget(word key, word size, word flags)
{
    return (int32_t)KERNEL_IPC(0, shmget, SHMGET, (key, size, flags), (key, size, flags));
}

/* A message starts with its type, a long. */
int32_t pexe_sys_msgsnd(word cancel, word id, word address, word size, word flags)
{
    const int32_t *message = to_pointer(address);
    if ((int32_t)size < 0)
        return -PORTABLE_EINVAL;
    SCRATCH(copy, IS_64_BIT ? sizeof(long) + size : 0);
    long *native = IS_64_BIT ? copy.data : to_pointer(address);
    if (!message || !native)
        return message ? -PORTABLE_ENOMEM : -PORTABLE_EFAULT;
    if (IS_64_BIT) {
        *native = *message;
        copy_bytes(native + 1, message + 1, size);
    }
    return (int32_t)KERNEL_IPC(cancel, msgsnd, MSGSND, (id, native, size, flags),
                               (id, size, flags, native));
}

int32_t pexe_sys_msgrcv(word cancel, word id, word address, word size, word type, word flags)
{
    int32_t *message = to_pointer(address);
    if ((int32_t)size < 0)
        return -PORTABLE_EINVAL;
    SCRATCH(copy, IS_64_BIT ? sizeof(long) + size : 0);
    long *native = IS_64_BIT ? copy.data : to_pointer(address);
    if (!message || !native)
        return message ? -PORTABLE_ENOMEM : -PORTABLE_EFAULT;
    long result = KERNEL_IPC(cancel, msgrcv, MSGRCV, (id, native, size, (int32_t)type, flags),
                             (id, size, flags, native, type));
    if (IS_64_BIT && result >= 0) {
        *message = (int32_t)*native;
        copy_bytes(message + 1, native + 1, result);
    }
    return (int32_t)result;
}

int32_t pexe_sys_msgctl(word id, word command, word address)
{
    struct portable_msqid64_ds *portable = to_pointer(address);
    struct msqid64_ds native = {0};
    command &= ~IPC_64;
    bool reads = command == IPC_STAT || command == MSG_STAT || command == MSG_STAT_ANY;
    void *buffer = portable && (reads || command == IPC_SET) ? &native : to_pointer(address);
    if (portable && command == IPC_SET)
        COPY_LISTED_FIELDS(QUEUE_FIELDS, &native, portable);
    command |= CURRENT_LAYOUT;
    long result = KERNEL_IPC(0, msgctl, MSGCTL, (id, command, buffer), (id, command, 0, buffer));
    if (result >= 0 && reads && portable) {
        COPY_LISTED_FIELDS(QUEUE_FIELDS, portable, &native);
        COPY_TIME(portable, native, msg_stime);
        COPY_TIME(portable, native, msg_rtime);
        COPY_TIME(portable, native, msg_ctime);
    }
    return (int32_t)result;
}

int32_t pexe_sys_semctl(word id, word index, word command, word argument)
{
    struct portable_semid64_ds *portable = to_pointer(argument);
    struct semid64_ds native = {0};
    command &= ~IPC_64;
    bool reads = command == IPC_STAT || command == SEM_STAT || command == SEM_STAT_ANY;
    void *value = portable && (reads || command == IPC_SET) ? &native : to_pointer(argument);
    if (portable && command == IPC_SET)
        COPY_LISTED_FIELDS(SEMAPHORE_FIELDS, &native, portable);
    command |= CURRENT_LAYOUT;
    long result =
        KERNEL_IPC(0, semctl, SEMCTL, (id, index, command, value), (id, index, command, &value));
    if (result >= 0 && reads && portable) {
        COPY_LISTED_FIELDS(SEMAPHORE_FIELDS, portable, &native);
        COPY_TIME(portable, native, sem_otime);
        COPY_TIME(portable, native, sem_ctime);
    }
    return (int32_t)result;
}

int32_t pexe_sys_semop(word id, word operations, word count)
{
    return (int32_t)KERNEL_IPC(0, semop, SEMOP, (id, operations, count),
                               (id, count, 0, operations));
}

int32_t pexe_sys_semtimedop_time64(word id, word operations, word count, word timeout)
{
#ifdef __NR_ipc
    /* The timeout is relative, so the old call serves on every kernel. */
    return timed_call(0, (struct timed_call){0, __NR_ipc, .input = 6},
                      (long[6]){SEMTIMEDOP, id, count, 0, operations, timeout});
#else
    return timed_call(0, (struct timed_call){TIME_CALL(semtimedop), .input = 4},
                      (long[6]){id, operations, count, timeout});
#endif
}

int32_t pexe_sys_shmctl(word id, word command, word address)
{
    struct portable_shmid64_ds *portable = to_pointer(address);
    union {
        struct shmid64_ds status;
        struct shminfo64 limits;
        struct shm_info usage;
    } native = {0};
    command &= ~IPC_64;
    if (!portable)
        return (int32_t)kernel_shmctl(id, command, nullptr);
    if (command == IPC_SET)
        COPY_LISTED_FIELDS(SEGMENT_FIELDS, &native.status, portable);
    long result = kernel_shmctl(id, command, &native);
    if (result < 0)
        return (int32_t)result;
    if (command == IPC_STAT || command == SHM_STAT || command == SHM_STAT_ANY) {
        COPY_LISTED_FIELDS(SEGMENT_FIELDS, portable, &native.status);
        COPY_TIME(portable, native.status, shm_atime);
        COPY_TIME(portable, native.status, shm_dtime);
        COPY_TIME(portable, native.status, shm_ctime);
    } else if (command == IPC_INFO) {
        native.limits.shmmax = MIN(native.limits.shmmax, INT32_MAX);
        COPY_FIELDS(shminfo64, (struct portable_shminfo64 *)portable, &native.limits);
    } else if (command == SHM_INFO) {
        COPY_FIELDS(shm_info, (struct portable_shm_info *)portable, &native.usage);
    }
    return (int32_t)result;
}

static struct mq_attr *to_native_queue_attributes(struct mq_attr *native, word address)
{
    const struct portable_mq_attr *portable = to_pointer(address);
    if (!portable)
        return nullptr;
    *native = (struct mq_attr){0};
    COPY_FIELDS(mq_attr, native, portable);
    native->mq_flags = to_native_open_flags(portable->mq_flags);
    return native;
}

int32_t pexe_sys_mq_open(word name, word flags, word mode, word attributes)
{
    struct mq_attr native;
    return (int32_t)KERNEL(__NR_mq_open, name, to_native_open_flags(flags), mode,
                           to_native_queue_attributes(&native, attributes));
}

int32_t pexe_sys_mq_getsetattr(word queue, word new, word old)
{
    struct mq_attr native_new, native_old = {0};
    long result = KERNEL(__NR_mq_getsetattr, queue, to_native_queue_attributes(&native_new, new),
                         &native_old);
    if (result == 0 && old) {
        native_old.mq_flags = to_portable_open_flags(native_old.mq_flags);
        COPY_FIELDS(mq_attr, (struct portable_mq_attr *)to_pointer(old), &native_old);
    }
    return (int32_t)result;
}

int32_t pexe_sys_mq_notify(word queue, word event)
{
    struct sigevent native;
    return (int32_t)KERNEL(__NR_mq_notify, queue, to_native_signal_event(&native, event));
}

int32_t pexe_sys_mq_timedsend_time64(word cancel, word queue, word message, word size,
                                     word priority, word deadline)
{
    return timed_call(cancel, (struct timed_call){TIME_CALL(mq_timedsend), .input = 5},
                      (long[6]){queue, message, size, priority, deadline});
}

int32_t pexe_sys_mq_timedreceive_time64(word cancel, word queue, word message, word size,
                                        word priority, word deadline)
{
    return timed_call(cancel, (struct timed_call){TIME_CALL(mq_timedreceive), .input = 5},
                      (long[6]){queue, message, size, priority, deadline});
}
