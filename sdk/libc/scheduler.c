/* As in glibc, these act on the thread with that number. */
#include <sched.h>

#include "syscall.h"

weak int sched_getparam(pid_t thread, struct sched_param *parameters)
{
    return syscall(SYS_sched_getparam, thread, parameters);
}

weak int sched_setparam(pid_t thread, const struct sched_param *parameters)
{
    return syscall(SYS_sched_setparam, thread, parameters);
}

weak int sched_getscheduler(pid_t thread)
{
    return syscall(SYS_sched_getscheduler, thread);
}

weak int sched_setscheduler(pid_t thread, int policy, const struct sched_param *parameters)
{
    return syscall(SYS_sched_setscheduler, thread, policy, parameters);
}
