/* The kernel keeps user and group IDs for each thread, and POSIX for the process, so every thread
 * repeats the call. Each call has a function of its own, to keep its number a constant. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/types.h>
#include <unistd.h>

#include "libc.h"
#include "syscall.h"

struct id_change {
    long (*call)(const struct id_change *change);
    id_t real, effective, saved;
    long result;
};

enum { NOT_TRIED = 1 };
static const id_t unchanged = -1;

static void change_in_this_thread(void *untyped_change)
{
    struct id_change *change = untyped_change;
    if (change->result < 0)
        return;
    long result = change->call(change);
    if (result < 0 && change->result != NOT_TRIED) {
        /* The threads now differ in privilege, and nothing can undo that. */
        __block_all_sigs(NULL);
        __syscall(SYS_kill, __syscall(SYS_getpid), SIGKILL);
    }
    change->result = result;
}

static int change_in_all_threads(struct id_change change)
{
    change.result = NOT_TRIED;
    __synccall(change_in_this_thread, &change);
    return __syscall_ret(change.result == NOT_TRIED ? -EAGAIN : change.result);
}

#define DEFINE_CALL(name)                                                                          \
    static long call_##name(const struct id_change *change)                                        \
    {                                                                                              \
        return __syscall(SYS_##name, change->real, change->effective, change->saved);              \
    }

#define DEFINE_FUNCTIONS(id)                                                                       \
    DEFINE_CALL(set##id)                                                                           \
    DEFINE_CALL(setre##id)                                                                         \
    DEFINE_CALL(setres##id)                                                                        \
    weak int set##id(id_t real)                                                                    \
    {                                                                                              \
        return change_in_all_threads((struct id_change){call_set##id, real});                      \
    }                                                                                              \
    weak int sete##id(id_t effective)                                                              \
    {                                                                                              \
        return change_in_all_threads(                                                              \
            (struct id_change){call_setres##id, unchanged, effective, unchanged});                 \
    }                                                                                              \
    weak int setre##id(id_t real, id_t effective)                                                  \
    {                                                                                              \
        return change_in_all_threads((struct id_change){call_setre##id, real, effective});         \
    }                                                                                              \
    weak int setres##id(id_t real, id_t effective, id_t saved)                                     \
    {                                                                                              \
        return change_in_all_threads((struct id_change){call_setres##id, real, effective, saved}); \
    }

DEFINE_FUNCTIONS(uid)
DEFINE_FUNCTIONS(gid)
