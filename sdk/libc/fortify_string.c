/* The checked forms of <string.h>'s functions. */
#define _GNU_SOURCE
#include <string.h>

#include "fortify.h"

/* For a function whose last parameter is the number of bytes that it may write. */
#define DEFINE_CHECKED(result_type, name, destination_type, source_type)                           \
    weak result_type __##name##_chk(destination_type destination, source_type source, size_t size, \
                                    size_t capacity)                                               \
    {                                                                                              \
        require_capacity(size, capacity);                                                          \
        return name(destination, source, size);                                                    \
    }

DEFINE_CHECKED(void *, memcpy, void *, const void *)
DEFINE_CHECKED(void *, mempcpy, void *, const void *)
DEFINE_CHECKED(void *, memmove, void *, const void *)
DEFINE_CHECKED(void *, memset, void *, int)
DEFINE_CHECKED(char *, strncpy, char *, const char *)
DEFINE_CHECKED(char *, stpncpy, char *, const char *)
DEFINE_CHECKED(size_t, strlcpy, char *, const char *)
DEFINE_CHECKED(size_t, strlcat, char *, const char *)

weak void *__memccpy_chk(void *destination, const void *source, int terminator, size_t size,
                         size_t capacity)
{
    void *end = memccpy(destination, source, terminator, size < capacity ? size : capacity);
    if (!end)
        require_capacity(size, capacity);
    return end;
}

/* Writes `length` bytes and a terminator at `offset`, and returns the terminator's address. */
static char *write_string(char *destination, size_t offset, const char *source, size_t length,
                          size_t capacity)
{
    require_capacity(offset + length + 1, capacity);
    char *end = mempcpy(destination + offset, source, length);
    *end = 0;
    return end;
}

weak char *__stpcpy_chk(char *destination, const char *source, size_t capacity)
{
    return write_string(destination, 0, source, strlen(source), capacity);
}

weak char *__strcpy_chk(char *destination, const char *source, size_t capacity)
{
    write_string(destination, 0, source, strlen(source), capacity);
    return destination;
}

weak char *__strcat_chk(char *destination, const char *source, size_t capacity)
{
    write_string(destination, strlen(destination), source, strlen(source), capacity);
    return destination;
}

weak char *__strncat_chk(char *destination, const char *source, size_t max_length, size_t capacity)
{
    write_string(destination, strlen(destination), source, strnlen(source, max_length), capacity);
    return destination;
}
