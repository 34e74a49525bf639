/* Usage: PROGRAM CASE EXCESS. Calls a libc function with EXCESS more elements than its buffer has.
 * Without arguments, lists the cases. It is also compiled as C++. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>
#include <wchar.h>

enum { CAPACITY = 8 };

char buffer[CAPACITY];
wchar_t wide[CAPACITY];
struct pollfd descriptors[CAPACITY];
gid_t groups[CAPACITY];
fd_set set;
struct {
    char name[CAPACITY];
    char padding[64];
} record;
void *volatile sink;

#define CASE(name, call)                                                                           \
    if (argc == 1)                                                                                 \
        puts(#name);                                                                               \
    else if (strcmp(argv[1], #name) == 0 || strcmp(argv[1], "all") == 0) {                         \
        buffer[0] = wide[0] = 0;                                                                   \
        sink = (void *)(long)(call);                                                               \
    }
#define CALL(function, ...) CASE(function, function(__VA_ARGS__))

int main(int argc, char **argv)
{
    int count = CAPACITY + (argc > 2 ? strtol(argv[2], NULL, 10) : 0);
    char source[32] = "";
    wchar_t wide_source[32] = L"";
    memset(source, 'x', count - 1);
    wmemset(wide_source, L'x', count - 1);

    CALL(memcpy, buffer, source, count)
    CALL(mempcpy, buffer, source, count)
    CALL(memmove, buffer, source, count)
    CALL(memccpy, buffer, source, 0, count)
    CALL(memset, buffer, 0, count)
    CALL(strcpy, buffer, source)
    CALL(stpcpy, buffer, source)
    CALL(strcat, buffer, source)
    CALL(strncpy, buffer, source, count)
    CALL(stpncpy, buffer, source, count)
    CALL(strncat, buffer, source, 100)
    CALL(strlcpy, buffer, source, count)
    CALL(strlcat, buffer, source, count)
    CASE(bzero, (bzero(buffer, count), 0))
    CALL(sprintf, buffer, "%s", source)
    CALL(snprintf, buffer, count, "%d", 1)
    CALL(fgets, buffer, count, stdin)
    CALL(fread, buffer, 1, count, stdin)
    CALL(read, -1, buffer, count)
    CALL(write, -1, buffer, count)
    CALL(readlink, "", buffer, count)
    CALL(getcwd, buffer, count)
    CALL(gethostname, buffer, count)
    CALL(getgroups, count, groups)
    CALL(recv, -1, buffer, count, 0)
    CALL(poll, descriptors, count, 0)
    CALL(mbstowcs, wide, source, count)
    CALL(wmemcpy, wide, wide_source, count)
    CALL(wcscpy, wide, wide_source)
    CALL(wcsncat, wide, wide_source, 100)
    CALL(swprintf, wide, count, L"%d", 1)
    CASE(FD_SET, FD_SET(FD_SETSIZE - 1 + count - CAPACITY, &set))
    CASE(member, strcpy(record.name, source))
    CASE(dynamic, memset(malloc(argc + 5), 1, count))
    return 0;
}
