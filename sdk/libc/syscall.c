#define _GNU_SOURCE
#include <stdarg.h>
#include <unistd.h>

#include "syscall.h"

/* Inlined, so that the finalizer sees the caller's constant number. */
__attribute__((always_inline)) long(syscall)(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
#pragma unroll
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    return syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
