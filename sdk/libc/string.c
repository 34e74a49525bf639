/* String functions that the device does best, with its own vector instructions. They are weak, so
 * that a program can define some of them itself. */
#define _GNU_SOURCE
#include <string.h>
#include <strings.h>

#include "primitives.h"

weak void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    return __builtin_memcpy(to, from, size);
}

weak void *memmove(void *to, const void *from, size_t size)
{
    return __builtin_memmove(to, from, size);
}

weak void *memset(void *to, int byte, size_t size)
{
    return __builtin_memset(to, byte, size);
}

weak int memcmp(const void *left, const void *right, size_t size)
{
    return __pexe_memcmp(left, right, size);
}

weak int bcmp(const void *left, const void *right, size_t size)
{
    return __pexe_memcmp(left, right, size);
}

weak void *memchr(const void *bytes, int byte, size_t size)
{
    return __pexe_memchr(bytes, (unsigned char)byte, size);
}

weak size_t strlen(const char *text)
{
    return __pexe_strlen(text);
}

weak int strcmp(const char *left, const char *right)
{
    return __pexe_strcmp(left, right);
}

char *__stpcpy(char *restrict to, const char *restrict from)
{
    size_t length = __pexe_strlen(from);
    return (char *)__builtin_memcpy(to, from, length + 1) + length;
}

weak_alias(__stpcpy, stpcpy);

char *__strchrnul(const char *text, int byte)
{
    return __pexe_strchrnul(text, (unsigned char)byte);
}

weak_alias(__strchrnul, strchrnul);
