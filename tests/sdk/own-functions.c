/* A program's own allocator and string functions replace libc's, inside libc too. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(16) char pool[4096];
static size_t used;
static volatile int strlen_calls;

void *malloc(size_t size)
{
    char *block = memset(pool + used, 'x', size);
    used += (size + 15) / 16 * 16;
    return block;
}

void free(void *block)
{
    assert(!block || (size_t)((char *)block - pool) < used);
}

size_t strlen(const char *text)
{
    strlen_calls++;
    return (size_t)(strchr(text, '\0') - text);
}

int main(int argc, char **argv)
{
    char *copy = strdup(argv[argc - 1]);
    assert(copy == pool && strlen_calls == 1 && memcmp(copy, argv[argc - 1], 2) == 0);
    char *zeros = calloc(3, 5);
    assert(zeros > pool && zeros < pool + used && zeros[14] == 0);
    free(zeros);
    free(copy);
    puts("ok");
}
