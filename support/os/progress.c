/* A thread draws the line, since one call of LLVM may take a minute. */
#include "support/os/progress.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { TICKS_PER_SECOND = 4 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* Guards the other variables. */
static char status_message[48];
static int drawn_width;

static void erase_line(void)
{
    if (drawn_width)
        fprintf(stderr, "%*s\r", drawn_width, "");
    drawn_width = 0;
}

/* Leaves the cursor in column 0, so that a diagnostic overwrites the status line. */
static void *draw_lines(void *unused)
{
    sigset_t all_signals; /* So that the main thread can defer them. */
    sigfillset(&all_signals);
    pthread_sigmask(SIG_BLOCK, &all_signals, nullptr);
    for (unsigned ticks = 1;; ticks++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TICKS_PER_SECOND}, nullptr);
        pthread_mutex_lock(&mutex);
        erase_line();
        if (*status_message && ticks >= TICKS_PER_SECOND && tcgetpgrp(STDERR_FILENO) == getpgrp())
            drawn_width = fprintf(stderr, "%s: %s, %u s\r", program_invocation_short_name,
                                  status_message, ticks / TICKS_PER_SECOND);
        pthread_mutex_unlock(&mutex);
    }
    return unused;
}

void show_progress(const char *format, ...)
{
    static bool has_started;
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&mutex);
    vsnprintf(status_message, sizeof status_message, format, arguments);
    pthread_t thread;
    if (!has_started && isatty(STDERR_FILENO) && atexit(hide_progress) == 0)
        pthread_create(&thread, nullptr, draw_lines, nullptr);
    has_started = true;
    pthread_mutex_unlock(&mutex);
    va_end(arguments);
}

void hide_progress(void)
{
    pthread_mutex_lock(&mutex);
    *status_message = 0;
    erase_line();
    pthread_mutex_unlock(&mutex);
}
