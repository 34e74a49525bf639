/* Threads, futexes and scheduling. */
#include "translate/runtime/memory/scratch.h"
#include "translate/runtime/primitives.h"
#include "translate/runtime/syscalls/constants.h"
#include "translate/runtime/syscalls/processes.h"
#include "translate/runtime/syscalls/timed_call.h"

int32_t pexe_set_thread_pointer(word thread_pointer)
{
    return (int32_t)to_portable_result(load_thread_pointer(thread_pointer));
}

int32_t pexe_clone(word entry, word stack, word flags, word argument, word parent_tid, word tls,
                   word child_tid)
{
    if (!entry || !stack)
        return -PORTABLE_EINVAL;
    if (!(flags & CLONE_VM)) { /* This is a fork, for which a target may have to prepare. */
        int32_t child = pexe_sys_clone(flags, 0, parent_tid, tls, child_tid);
        if (child == 0)
            pexe_call_on_stack(to_pointer(argument), to_pointer(entry), to_pointer(stack));
        return child;
    }
    prepare_for_thread();
    uintptr_t *top = to_pointer((stack & -16u) - 16);
    top[0] = entry;
    top[1] = argument;
    long result = pexe_start_thread(to_native_clone_flags(flags), (long)top, parent_tid,
                                    CLONE_LAST_ARGUMENTS(tls, child_tid));
    return flags & CLONE_VFORK ? pexe_finish_vfork(result) : (int32_t)to_portable_result(result);
}

int32_t pexe_sys_futex_time64(word cancel, word address, word operation, word value, word timeout,
                              word other_address, word other_value)
{
    word command = operation & FUTEX_CMD_MASK;
    if (command > FUTEX_LOCK_PI2)
        return -PORTABLE_ENOSYS;
    long arguments[] = {address, operation, value, timeout, other_address, other_value};
    /* For the other commands the fourth argument is a count. */
    if (timeout
        && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI
            || command == FUTEX_LOCK_PI2 || command == FUTEX_WAIT_REQUEUE_PI))
        return timed_call(cancel, (struct timed_call){TIME_CALL(futex), .input = 4}, arguments);
    return timed_call(cancel, (struct timed_call){TIME_CALL(futex), .input = 0}, arguments);
}

enum { ROBUST_HEAD_SIZE = 6 * sizeof(word) };
static_assert(sizeof(struct robust_list_head) <= ROBUST_HEAD_SIZE);

/* The head is the first link and five more words, of which this returns the one that names a
 * pending mutex. A link is followed by a zero word, which suits a kernel of either width. */
int32_t pexe_set_robust_list(word address, word futex_offset)
{
    long offset = (int32_t)futex_offset;
    if (address)
        copy_bytes(to_pointer(address + offsetof(struct robust_list_head, futex_offset)), &offset,
                   sizeof offset);
    long result = KERNEL(__NR_set_robust_list, address, sizeof(struct robust_list_head));
    return (int32_t)(result < 0 ? result
                                : (long)(offsetof(struct robust_list_head, list_op_pending)
                                         / sizeof(word)));
}

int32_t pexe_sys_get_robust_list(word tid, word head_address, word size_address)
{
    void *head = nullptr;
    size_t size = 0;
    long result = KERNEL(__NR_get_robust_list, tid, &head, &size);
    if (result < 0 || !head_address || !size_address)
        return result < 0 ? (int32_t)result : -PORTABLE_EFAULT;
    *(word *)to_pointer(head_address) = to_address(head);
    *(word *)to_pointer(size_address) = ROBUST_HEAD_SIZE;
    return 0;
}

/* The kernel requires a multiple of sizeof(long). */
int32_t pexe_sys_sched_getaffinity(word tid, word size, word set)
{
    if (size % sizeof(long) == 0 || size % sizeof(word) || !set)
        return (int32_t)KERNEL(__NR_sched_getaffinity, tid, size, set);
    SCRATCH(scratch, size + sizeof(word));
    word *native = scratch.data;
    long result = KERNEL(__NR_sched_getaffinity, tid, size + sizeof(word), native);
    if (result < 0 || !native)
        return (int32_t)result;
    if ((size_t)result > size && native[size / sizeof(word)])
        return -PORTABLE_EINVAL;
    size = MIN(size, (word)result);
    copy_bytes(to_pointer(set), native, size);
    return (int32_t)size;
}

int32_t pexe_sys_sched_rr_get_interval_time64(word tid, word interval)
{
    return timed_call(0, (struct timed_call){TIME_CALL(sched_rr_get_interval), .output = 2},
                      (long[6]){tid, interval});
}
