/* What a target gets unless its header has defined the name. */
#pragma once

#ifndef SIGNAL_COUNT
#define SIGNAL_COUNT 64
#endif

#ifndef VDSO_PREFIX
#define VDSO_PREFIX "__vdso_"
#endif

#ifndef SIGNAL_RETURN
#define SIGNAL_RETURN __restore_rt
#endif

#ifndef ASYNCIO_CODES
#define ASYNCIO_CODES PAIR(SI_ASYNCIO)
#endif

#ifndef CLONE_LAST_ARGUMENTS
#define CLONE_LAST_ARGUMENTS(tls, child_tid) tls, child_tid
#endif

/* Hooks for a target that emulates 64-bit atomic operations with locks. */
#ifndef TRACKS_SHARED_PAGES
#define TRACKS_SHARED_PAGES false
#define is_shared_address(address) false
#define set_pages_shared(address, size, is_shared) (void)(size), (void)(is_shared)
#define prepare_for_thread() (void)0
#define prepare_for_fork() (void)0
#define finish_fork(is_child) (void)0
#endif

/* Hooks for a target that must see every signal before the program's handler does. */
#ifndef WRAPS_EVERY_HANDLER
#define WRAPS_EVERY_HANDLER false
#define catch_address_errors() (void)0
#define redirect_address_error(signal, info, context, slot) false
#define DEFAULT_HANDLER(signal) nullptr
#endif

#ifndef enter_kernel
long pexe_enter_kernel(long a, long b, long c, long d, long e, long f, long number, long cancel);
#define enter_kernel(cancel, number, a, b, c, d, e, f, g)                                          \
    pexe_enter_kernel(a, b, c, d, e, f, number, cancel)
#endif
