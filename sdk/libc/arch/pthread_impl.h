/* musl's header of this name, with room for robust mutexes under a kernel of either width. The
 * kernel walks a thread's list of them itself, with its own pointers. */
#pragma once

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "atomic.h"
#include "futex.h"
#include "libc.h"
#include "syscall.h"

/* The list's head gains five words, which the device lays out for its kernel. */
#define off device_words[5], off
#include_next "pthread_impl.h"
#undef off

/* Which of them names the mutex that is being locked or unlocked. */
extern hidden int __robust_pending_word;
#define pending device_words[__robust_pending_word]
#pragma clang diagnostic ignored "-Wint-conversion"

/* The word after a mutex's link stays zero, so that the link is a 64-bit pointer too. */
#undef _m_count
#define _m_count __u.__i[6]

/* musl's set_robust_list system call becomes the primitive. */
hidden long __register_robust_list(long head);
#define SYS_set_robust_list (-1)
#undef __syscall2
#define __syscall2(number, a, b)                                                                   \
    ((number) == SYS_set_robust_list ? __register_robust_list(__scc(a))                            \
                                     : __syscall2(number, __scc(a), __scc(b)))
