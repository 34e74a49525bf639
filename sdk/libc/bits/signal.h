#include <bits/signum.h>

#if defined(_POSIX_SOURCE) || defined(_POSIX_C_SOURCE) || defined(_XOPEN_SOURCE)                   \
    || defined(_GNU_SOURCE) || defined(_BSD_SOURCE)

/* The kernel saves the real CPU's registers on the signal stack, wide vectors included. */
#define MINSIGSTKSZ 16384
#define SIGSTKSZ 65536

struct sigaltstack {
    void *ss_sp;
    int ss_flags;
    size_t ss_size;
};

typedef struct __attribute__((__aligned__(8))) sigcontext {
    unsigned long pc, sp;
    unsigned long __reserved[30];
} mcontext_t;

typedef struct __ucontext {
    unsigned long uc_flags;
    struct __ucontext *uc_link;
    stack_t uc_stack;
    sigset_t uc_sigmask;
    mcontext_t uc_mcontext;
} ucontext_t;

#endif
