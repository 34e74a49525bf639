/* System calls whose arguments mean the same on every target. The kernel reads only the low half
 * of an int argument, so none of these needs sign extension. */
#include "translate/runtime/kernel.h"

#define CALL_WITH(cancel, number, ...) KERNEL_OR_CANCEL(cancel, number __VA_OPT__(, ) __VA_ARGS__)
#define DEFINE_PASS_THROUGH(name, count, number)                                                   \
    int32_t name(WORDS_##count)                                                                    \
    {                                                                                              \
        return (int32_t)CALL_WITH(0, number, PASS_WORDS_##count);                                  \
    }
#define PASS_THROUGH(name, count) DEFINE_PASS_THROUGH(pexe_sys_##name, count, __NR_##name)
#define CANCELLABLE(name, count)                                                                   \
    int32_t pexe_sys_##name(word cancel, WORDS_##count)                                            \
    {                                                                                              \
        return (int32_t)CALL_WITH(cancel, __NR_##name, PASS_WORDS_##count);                        \
    }

/* Where a kernel once had 16-bit user and group numbers, the current calls have other names. */
#ifdef __NR_getuid32
#define WITH_IDS(name, count) DEFINE_PASS_THROUGH(pexe_sys_##name, count, __NR_##name##32)
#else
#define WITH_IDS(name, count) PASS_THROUGH(name, count)
#endif

/* clang-format off */
CANCELLABLE(write, 3) PASS_THROUGH(close, 1) CANCELLABLE(fsync, 1) CANCELLABLE(fdatasync, 1)
PASS_THROUGH(dup, 1) PASS_THROUGH(flock, 2) PASS_THROUGH(getdents64, 3) PASS_THROUGH(splice, 6)
PASS_THROUGH(tee, 4) PASS_THROUGH(sync, 0) PASS_THROUGH(syncfs, 1) PASS_THROUGH(copy_file_range, 6)
PASS_THROUGH(memfd_create, 2) PASS_THROUGH(close_range, 3)
DEFINE_PASS_THROUGH(pexe_sys_sendfile64, 4, BY_WIDTH(__NR_sendfile, __NR_sendfile64))

PASS_THROUGH(getcwd, 2) PASS_THROUGH(chdir, 1) PASS_THROUGH(fchdir, 1) PASS_THROUGH(chroot, 1)
PASS_THROUGH(umask, 1) PASS_THROUGH(mknodat, 4) PASS_THROUGH(mkdirat, 3) PASS_THROUGH(unlinkat, 3)
PASS_THROUGH(symlinkat, 3) PASS_THROUGH(linkat, 5) PASS_THROUGH(readlinkat, 4)
PASS_THROUGH(renameat2, 5) PASS_THROUGH(faccessat, 3) PASS_THROUGH(faccessat2, 4)
PASS_THROUGH(fchmod, 2) PASS_THROUGH(fchmodat, 3) PASS_THROUGH(fchmodat2, 4)
PASS_THROUGH(fchownat, 5) WITH_IDS(fchown, 3) PASS_THROUGH(name_to_handle_at, 5)
PASS_THROUGH(inotify_add_watch, 3) PASS_THROUGH(inotify_rm_watch, 2)

PASS_THROUGH(setxattr, 5) PASS_THROUGH(lsetxattr, 5) PASS_THROUGH(fsetxattr, 5)
PASS_THROUGH(getxattr, 4) PASS_THROUGH(lgetxattr, 4) PASS_THROUGH(fgetxattr, 4)
PASS_THROUGH(listxattr, 3) PASS_THROUGH(llistxattr, 3) PASS_THROUGH(flistxattr, 3)
PASS_THROUGH(removexattr, 2) PASS_THROUGH(lremovexattr, 2) PASS_THROUGH(fremovexattr, 2)

CANCELLABLE(msync, 3) PASS_THROUGH(madvise, 3) PASS_THROUGH(mincore, 3) PASS_THROUGH(mlock, 2)
PASS_THROUGH(mlock2, 3) PASS_THROUGH(munlock, 2) PASS_THROUGH(mlockall, 1)
PASS_THROUGH(munlockall, 0) PASS_THROUGH(membarrier, 3)

PASS_THROUGH(exit, 1) PASS_THROUGH(exit_group, 1) PASS_THROUGH(set_tid_address, 1)
PASS_THROUGH(getpid, 0) PASS_THROUGH(getppid, 0) PASS_THROUGH(gettid, 0) PASS_THROUGH(setpgid, 2)
PASS_THROUGH(getpgid, 1) PASS_THROUGH(getsid, 1) PASS_THROUGH(setsid, 0) PASS_THROUGH(unshare, 1)
PASS_THROUGH(setns, 2) PASS_THROUGH(personality, 1) PASS_THROUGH(pidfd_getfd, 3)

WITH_IDS(getuid, 0) WITH_IDS(geteuid, 0) WITH_IDS(getresuid, 3) WITH_IDS(setuid, 1)
WITH_IDS(setreuid, 2) WITH_IDS(setresuid, 3) WITH_IDS(setfsuid, 1) WITH_IDS(getgid, 0)
WITH_IDS(getegid, 0) WITH_IDS(getresgid, 3) WITH_IDS(setgid, 1) WITH_IDS(setregid, 2)
WITH_IDS(setresgid, 3) WITH_IDS(setfsgid, 1) WITH_IDS(getgroups, 2) WITH_IDS(setgroups, 2)
PASS_THROUGH(capget, 2) PASS_THROUGH(capset, 2) PASS_THROUGH(landlock_create_ruleset, 3)
PASS_THROUGH(landlock_add_rule, 4) PASS_THROUGH(landlock_restrict_self, 2)

PASS_THROUGH(sched_setparam, 2) PASS_THROUGH(sched_getparam, 2) PASS_THROUGH(sched_setscheduler, 3)
PASS_THROUGH(sched_getscheduler, 1) PASS_THROUGH(sched_setattr, 3) PASS_THROUGH(sched_getattr, 4)
PASS_THROUGH(sched_setaffinity, 3) PASS_THROUGH(sched_yield, 0)
PASS_THROUGH(sched_get_priority_max, 1) PASS_THROUGH(sched_get_priority_min, 1)
PASS_THROUGH(setpriority, 3) PASS_THROUGH(getpriority, 2) PASS_THROUGH(ioprio_set, 3)
PASS_THROUGH(ioprio_get, 2) PASS_THROUGH(getcpu, 3)

PASS_THROUGH(timer_getoverrun, 1) PASS_THROUGH(timer_delete, 1) PASS_THROUGH(mq_unlink, 1)

PASS_THROUGH(bind, 3) PASS_THROUGH(listen, 2) CANCELLABLE(accept, 3) CANCELLABLE(connect, 3)
PASS_THROUGH(getsockname, 3) PASS_THROUGH(getpeername, 3) CANCELLABLE(sendto, 6)
CANCELLABLE(recvfrom, 6) PASS_THROUGH(shutdown, 2)

PASS_THROUGH(uname, 1) PASS_THROUGH(sethostname, 2) PASS_THROUGH(setdomainname, 2)
CANCELLABLE(getrandom, 3) PASS_THROUGH(mount, 5) PASS_THROUGH(umount2, 2)
PASS_THROUGH(pivot_root, 2) PASS_THROUGH(swapon, 2) PASS_THROUGH(swapoff, 1)
PASS_THROUGH(quotactl, 4) PASS_THROUGH(acct, 1) PASS_THROUGH(syslog, 3) PASS_THROUGH(reboot, 4)
PASS_THROUGH(vhangup, 0) PASS_THROUGH(init_module, 3) PASS_THROUGH(finit_module, 3)
    /* clang-format on */
