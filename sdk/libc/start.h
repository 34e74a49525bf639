#pragma once

#include <stdlib.h>

/* The finalizer defines these. */
void __pexe_run_constructors(int argc, char **argv, char **envp);
void __pexe_run_destructors(void);

/* The first sets the thread pointer, and the second does what needs it. */
hidden void __start_libc(char *name, char **envp);
hidden void __finish_libc_start(void);
hidden void __start_main_thread(void);
hidden void __destroy_thread_locals(void);
/* Releases all that the calling thread owns through its TLS and its keys. */
hidden void __run_thread_destructors(void);

/* The C++ runtime replaces this with a call of std::terminate. */
void __terminate_for_exception(void);

static inline void stop_exception(const char *marker)
{
    __terminate_for_exception();
}

/* For the function at the bottom of a stack, which only an exception can leave. */
#define STOP_EXCEPTIONS __attribute__((cleanup(stop_exception))) const char marker = 0
