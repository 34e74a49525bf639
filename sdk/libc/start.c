/* Sets up libc from what the device passes to _start, and ends the program. */
#include "start.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "pthread_impl.h"

static void *entropy;

static void do_nothing(void)
{
}

static void ignore_entropy(void *bytes)
{
}

/* The real ones are linked only if the program needs them. */
weak_alias(do_nothing, __destroy_thread_locals);
weak_alias(do_nothing, __funcs_on_exit);
weak_alias(do_nothing, __terminate_for_exception);
weak_alias(do_nothing, __stdio_exit);
weak_alias(ignore_entropy, __init_ssp);

/* Otherwise a set-user-ID program could be made to print into the first file that it opens. */
static void open_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (__syscall(SYS_fcntl, stream, F_GETFD) < 0 && __sys_open("/dev/null", O_RDWR) < 0)
            a_crash();
    }
}

void __start_libc(char *name, char **envp)
{
    __environ = envp;
    while (*envp++) {
    }
    libc.auxv = (size_t *)envp;
    for (const size_t *entry = libc.auxv; entry[0] != AT_NULL; entry += 2) {
        if (entry[0] == AT_PAGESZ)
            libc.page_size = entry[1];
        else if (entry[0] == AT_SECURE)
            libc.secure = entry[1] != 0;
        else if (entry[0] == AT_RANDOM)
            entropy = (void *)entry[1];
    }

    __progname = __progname_full = name ? name : "";
    for (char *letter = __progname_full; *letter; letter++) {
        if (*letter == '/')
            __progname = letter + 1;
    }

    __start_main_thread();
    if (libc.secure)
        open_standard_streams();
}

void __finish_libc_start(void)
{
    __init_ssp(entropy);
}

weak _Noreturn void exit(int status)
{
    __destroy_thread_locals();
    __funcs_on_exit();
    __pexe_run_destructors();
    __stdio_exit();
    _Exit(status);
}
