/* In a forked child, a MADV_DONTFORK range is free for every way of mapping memory.
 * Needs a real kernel. */
#define _GNU_SOURCE
#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK_SIZE = 256 << 10, LARGE_SIZE = 256 << 20 };

static char *map_chunk(void *hint, size_t size)
{
    return mmap(hint, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void reuse_range(char *chunks)
{
    assert(mremap(chunks, CHUNK_SIZE, 2 * CHUNK_SIZE, 0) == chunks);
    assert(map_chunk(chunks + 2 * CHUNK_SIZE, CHUNK_SIZE) == chunks + 2 * CHUNK_SIZE);
    int segment = shmget(IPC_PRIVATE, CHUNK_SIZE, 0600);
    char *attached = shmat(segment, chunks + 3 * CHUNK_SIZE, 0);
    shmctl(segment, IPC_RMID, NULL);
    assert(attached == chunks + 3 * CHUNK_SIZE);
    assert(map_chunk(NULL, LARGE_SIZE) != MAP_FAILED);
}

int main(void)
{
    char *chunks = __builtin_align_up(map_chunk(NULL, 5 * CHUNK_SIZE), CHUNK_SIZE);
    assert(madvise(chunks + CHUNK_SIZE, 3 * CHUNK_SIZE, MADV_DONTFORK) == 0);
    for (char *area; (area = map_chunk(NULL, LARGE_SIZE)) != MAP_FAILED;)
        assert(madvise(area, LARGE_SIZE, MADV_DONTFORK) == 0);
    if (fork() == 0) {
        reuse_range(chunks);
        _exit(0);
    }
    int status = -1;
    wait(&status);
    assert(status == 0);
    puts("ok");
    return 0;
}
