/* For the files of musl that map or lock memory. */
#include <stdint.h>
#include <unistd.h>

#include "reclaim.h"
#include "syscall.h"

/* musl rejects a mapping of 2 GiB or more. Addresses wrap here, so one of any size can be used. */
#undef PTRDIFF_MAX
#define PTRDIFF_MAX SIZE_MAX

/* EAGAIN means that RLIMIT_MEMLOCK is exceeded. */
#undef __syscall
#define __syscall(...)                                                                             \
    ({                                                                                             \
        long result;                                                                               \
        do                                                                                         \
            result = __SYSCALL_DISP(__syscall, __VA_ARGS__);                                       \
        while ((result == -ENOMEM || result == -EAGAIN) && reclaim_memory());                      \
        result;                                                                                    \
    })
