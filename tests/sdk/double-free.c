/* Each misuse of a freed block, in each size class, must terminate the process with a signal. */
#include <assert.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OTHER_BLOCK_COUNT = 1000, MAX_SIZE = 8 << 20, MAX_SMALL_SIZE = 16 << 10 };

static void *free_block(void *block)
{
    free(block);
    return NULL;
}

/* The allocator has other code in a program without threads. */
static void free_in_other_thread(void *block)
{
#ifdef SINGLE_THREADED
    free_block(block);
#else
    pthread_t thread;
    assert(pthread_create(&thread, NULL, free_block, block) == 0
           && pthread_join(thread, NULL) == 0);
#endif
}

static void free_twice(char *volatile block, size_t size)
{
    free(block);
    free(block);
}

static void free_aligned_twice(char *block, size_t size)
{
    free_twice(aligned_alloc(256, size), size);
}

static void free_after_overwrite(char *volatile block, size_t size)
{
    free(block);
    memset(block, 0, size);
    free(block);
}

static void free_after_other_blocks(char *volatile block, size_t size)
{
    static void *volatile other_blocks[OTHER_BLOCK_COUNT];
    size_t count = size <= MAX_SMALL_SIZE ? OTHER_BLOCK_COUNT : 2;
    for (size_t index = 0; index < count; index++)
        other_blocks[index] = malloc(size);
    free(block);
    for (size_t index = 0; index < count; index++)
        free(other_blocks[index]);
    free(block);
}

static void free_here_then_in_thread(char *volatile block, size_t size)
{
    free(block);
    free_in_other_thread(block);
}

static void free_in_thread_then_here(char *volatile block, size_t size)
{
    free_in_other_thread(block);
    free(block);
}

static void reallocate_after_free(char *volatile block, size_t size)
{
    free(block);
    block = realloc(block, size);
}

static void free_after_reallocation(char *volatile block, size_t size)
{
    char *volatile moved = realloc(block, size > MAX_SMALL_SIZE ? 1 : MAX_SIZE);
    assert(moved && moved != block);
    free(block);
}

static void free_interior_pointer(char *volatile block, size_t size)
{
    memset(block, 0, malloc_usable_size(block));
    free(block + 8);
}

int main(void)
{
    static void (*const misuses[])(char *block, size_t size) = {
        free_twice,
        free_aligned_twice,
        free_after_overwrite,
        free_after_other_blocks,
        free_here_then_in_thread,
        free_in_thread_then_here,
        reallocate_after_free,
        free_after_reallocation,
        free_interior_pointer,
    };
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (size_t size = 1; size <= MAX_SIZE;) {
        char *block = malloc(size);
        for (size_t index = 0; index < sizeof misuses / sizeof *misuses; index++) {
            if (fork() == 0) {
                close(STDERR_FILENO);
                misuses[index](block, size);
                _exit(0);
            }
            int status;
            wait(&status);
            /* SIGSEGV means that the block had been unmapped. */
            if (!WIFSIGNALED(status)
                || (WTERMSIG(status) != SIGILL && WTERMSIG(status) != SIGSEGV)) {
                printf("misuse %zu of a block of %zu bytes: wait status %#x\n", index, size,
                       status);
                return 1;
            }
        }
        size = size <= MAX_SMALL_SIZE ? malloc_usable_size(block) + 1 : 4 * size;
        free(block);
    }
    puts("ok");
}
