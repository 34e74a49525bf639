/* clone, exec, wait and process control. */
#include "translate/runtime/syscalls/processes.h"

#include <stdatomic.h>

#include "translate/runtime/memory/scratch.h"
#include "translate/runtime/primitives.h"
#include "translate/runtime/syscalls/resources.h"
#include "translate/runtime/syscalls/signal_info.h"

/* A child that shared its parent's memory would share this function's frame too. */
int32_t pexe_sys_clone(word flags, word stack, word parent_tid, word tls, word child_tid)
{
    if (stack || flags & CLONE_VM)
        return -PORTABLE_EINVAL;
    prepare_for_fork();
    long result = KERNEL(__NR_clone, to_native_clone_flags(flags), 0, parent_tid,
                         CLONE_LAST_ARGUMENTS(tls, child_tid));
    finish_fork(result == 0);
    return (int32_t)result;
}

/* A child of vfork has little stack, and what it maps stays in its parent after the exec. So it
 * records the mapping here, and the parent unmaps it on waking. */
static struct exec_allocation {
    atomic_long owner;
    struct scratch vectors;
} exec_allocations[64];

static struct exec_allocation *record_exec_allocation(struct scratch vectors)
{
    long pid = KERNEL(__NR_getpid);
    for (struct exec_allocation *allocation = exec_allocations;
         allocation < exec_allocations + COUNT_OF(exec_allocations); allocation++) {
        long no_owner = 0;
        if (atomic_compare_exchange_strong(&allocation->owner, &no_owner, pid)) {
            allocation->vectors = vectors;
            return allocation;
        }
    }
    return nullptr;
}

const long pexe_vfork_flags = CLONE_VM | CLONE_VFORK | SIGCHLD;

int32_t pexe_finish_vfork(long result)
{
    for (size_t i = 0; IS_64_BIT && result > 0 && i < COUNT_OF(exec_allocations); i++) {
        if (exec_allocations[i].owner == result) {
            release_scratch(&exec_allocations[i].vectors);
            exec_allocations[i].vectors = (struct scratch){0};
            exec_allocations[i].owner = 0;
        }
    }
    return (int32_t)to_portable_result(result);
}

/* Counts the null at the end too. */
static size_t get_vector_length(const word *vector)
{
    size_t length = 0;
    while (vector && vector[length])
        length++;
    return length + 1;
}

static void widen_vector(uintptr_t *native, const word *vector, size_t length)
{
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t i = 0; i + 1 < length; i++)
        native[i] = vector[i];
    native[length - 1] = 0;
}

static long call_exec(bool is_at, word directory_fd, word path, const void *arguments,
                      const void *environment, word flags)
{
    return is_at ? KERNEL(__NR_execveat, (int32_t)directory_fd, path, arguments, environment, flags)
                 : KERNEL(__NR_execve, path, arguments, environment);
}

static int32_t execute_program(bool is_at, word directory_fd, word path, const word *arguments,
                               const word *environment, word flags)
{
    if (!IS_64_BIT)
        return (int32_t)call_exec(is_at, directory_fd, path, arguments, environment, flags);
    uintptr_t on_stack[96], *native = on_stack;
    size_t argument_count = get_vector_length(arguments),
           variable_count = get_vector_length(environment);
    size_t size = (argument_count + variable_count) * sizeof *native;
    struct scratch vectors = {0};
    struct exec_allocation *allocation = nullptr;
    if (size > sizeof on_stack) {
        vectors = (struct scratch){map_scratch(size), size};
        native = vectors.data;
        if (!native)
            return -PORTABLE_ENOMEM;
        allocation = record_exec_allocation(vectors);
    }
    widen_vector(native, arguments, argument_count);
    widen_vector(native + argument_count, environment, variable_count);
    long result = call_exec(is_at, directory_fd, path, native, native + argument_count, flags);
    if (allocation) {
        allocation->vectors = (struct scratch){0};
        allocation->owner = 0;
    }
    release_scratch(&vectors);
    return (int32_t)result;
}

int32_t pexe_sys_execve(word path, word arguments, word environment)
{
    return execute_program(false, 0, path, to_pointer(arguments), to_pointer(environment), 0);
}

int32_t pexe_sys_execveat(word directory_fd, word path, word arguments, word environment,
                          word flags)
{
    return execute_program(true, directory_fd, path, to_pointer(arguments), to_pointer(environment),
                           flags);
}

int32_t pexe_sys_waitid(word cancel, word kind, word id, word info, word options, word usage)
{
    siginfo_t native_info = {0};
    struct rusage native_usage = {0};
    if (kind == P_PGID && id == 0) /* Before Linux 5.4 this does not mean the caller's group. */
        id = (word)KERNEL(__NR_getpgid, 0);
    long result = KERNEL_OR_CANCEL(cancel, __NR_waitid, kind, id, &native_info, options,
                                   usage ? &native_usage : nullptr);
    if (result == 0 && info)
        store_signal_info(to_pointer(info), &native_info);
    if (result == 0 && usage && native_info.si_pid)
        store_usage(usage, &native_usage);
    return (int32_t)result;
}

int32_t pexe_sys_prctl(word option, word second, word third, word fourth, word fifth)
{
    long value = second;
    switch (option) {
    case PR_SET_PDEATHSIG: value = convert_signal(second, TO_NATIVE); break;
    case PR_SET_PTRACER: value = (int32_t)second; break;
    case PR_GET_PDEATHSIG:
    case PR_GET_DUMPABLE:
    case PR_SET_DUMPABLE:
    case PR_GET_KEEPCAPS:
    case PR_SET_KEEPCAPS:
    case PR_GET_NAME:
    case PR_SET_NAME:
    case PR_GET_SECCOMP:
    case PR_CAPBSET_READ:
    case PR_CAPBSET_DROP:
    case PR_CAP_AMBIENT:
    case PR_GET_SECUREBITS:
    case PR_SET_SECUREBITS:
    case PR_GET_TIMERSLACK:
    case PR_SET_TIMERSLACK:
    case PR_MCE_KILL:
    case PR_MCE_KILL_GET:
    case PR_GET_CHILD_SUBREAPER:
    case PR_SET_CHILD_SUBREAPER:
    case PR_GET_NO_NEW_PRIVS:
    case PR_SET_NO_NEW_PRIVS:
    case PR_GET_THP_DISABLE:
    case PR_SET_THP_DISABLE:
    case PR_GET_SPECULATION_CTRL:
    case PR_SET_SPECULATION_CTRL:
    case PR_GET_IO_FLUSHER:
    case PR_SET_IO_FLUSHER:
    case PR_SET_VMA: break;
    default: return -PORTABLE_EINVAL; /* The rest depend on the CPU, as seccomp filters do. */
    }
    long result = KERNEL(__NR_prctl, option, value, third, fourth, fifth);
    if (result == 0 && option == PR_GET_PDEATHSIG) {
        word *signal = to_pointer(second);
        *signal = convert_signal(*signal, TO_PORTABLE);
    }
    return (int32_t)result;
}

/* Only the requests that control a process. The others deal in native words and registers. */
int32_t pexe_sys_ptrace(word request, word pid, word address, word data)
{
    switch (request) {
    case PTRACE_CONT:
    case PTRACE_SYSCALL:
    case PTRACE_DETACH: data = convert_signal(data, TO_NATIVE); break;
    case PTRACE_TRACEME:
    case PTRACE_ATTACH:
    case PTRACE_SEIZE:
    case PTRACE_INTERRUPT:
    case PTRACE_LISTEN:
    case PTRACE_SETOPTIONS:
    case PTRACE_KILL: break;
    default: return -PORTABLE_EIO;
    }
    return (int32_t)KERNEL(__NR_ptrace, request, pid, address, data);
}
