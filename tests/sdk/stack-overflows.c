/* Usage: PROGRAM CASE EXCESS. Writes EXCESS bytes past the end of a local buffer. */
#include <alloca.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

static size_t excess;
static volatile size_t dynamic_size = 32;

NOINLINE static int fill_buffer(void *buffer, size_t size)
{
    volatile char *volatile bytes = buffer;
    for (size_t i = 0; i < size; i++)
        bytes[i] = 'A';
    return bytes[0];
}

static int overflow_array(void)
{
    char buffer[13];
    return fill_buffer(buffer, sizeof buffer + excess);
}

/* The two buffers have disjoint lifetimes, so they can share an address. */
static int overflow_shared_slot(void)
{
    int sum = 0;
    {
        char large[400];
        sum += fill_buffer(large, sizeof large);
    }
    {
        char small[48];
        sum += fill_buffer(small, sizeof small + excess);
    }
    return sum;
}

static int overflow_one_of_two(int index)
{
    char first[16], second[64];
    return fill_buffer(first, sizeof first + (index == 0) * excess)
        + fill_buffer(second, sizeof second + (index == 1) * excess);
}

static int overflow_first(void)
{
    return overflow_one_of_two(0);
}

static int overflow_second(void)
{
    return overflow_one_of_two(1);
}

static int overflow_scalar(void)
{
    long long value;
    return fill_buffer(&value, sizeof value + excess);
}

static int overflow_alloca(void)
{
    /* The alloca is below the fixed part of the frame, whose size depends on the target. */
    char *buffer = alloca(dynamic_size);
    return fill_buffer(buffer, dynamic_size + 32 * excess);
}

static int overflow_before_tail_call(void)
{
    char buffer[16];
    fill_buffer(buffer, sizeof buffer + excess);
    [[clang::musttail]] return getchar();
}

static void overflow_in_callback(void)
{
    char buffer[16];
    fill_buffer(buffer, sizeof buffer + excess);
}

/* libc is not protected, and the optimizer could inline the callback into it. */
static int overflow_under_libc(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return pthread_once(&once, overflow_in_callback);
}

static int overflow_before_longjmp(void)
{
    static jmp_buf target;
    char buffer[16];
    if (!setjmp(target)) {
        fill_buffer(buffer, sizeof buffer + excess);
        longjmp(target, 1);
    }
    return 0;
}

static const struct {
    const char *name;
    int (*function)(void);
} cases[] = {
    {"array", overflow_array},
    {"shared", overflow_shared_slot},
    {"first", overflow_first},
    {"second", overflow_second},
    {"scalar", overflow_scalar},
    {"alloca", overflow_alloca},
    {"tail", overflow_before_tail_call},
    {"libc", overflow_under_libc},
    {"longjmp", overflow_before_longjmp},
};

int main(int argc, char **argv)
{
    excess = strtoul(argv[2], NULL, 10);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0 || strcmp(argv[1], "all") == 0)
            cases[i].function();
    puts("returned");
}
