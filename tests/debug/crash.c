/* Crashes in the way that its argument names. */
#include <stdlib.h>
#include <string.h>

static int *volatile nowhere;
static volatile int zero, largest = 0x7fffffff, sink;

static inline __attribute__((always_inline)) int peek(const int *place)
{
    return place[3]; /* load */
}

__attribute__((noinline)) static int crash(char how)
{
    if (how == 'l')
        return peek(nowhere) + sink; /* calls peek */
    if (how == 'd')
        sink = 100 / zero; /* divide */
    if (how == 'D')
        sink = 200 % zero; /* remainder */
    if (how == 't')
        __builtin_trap(); /* trap */
    if (how == 'a')
        abort(); /* abort */
    if (how == 's')
        sink = (int)strlen((const char *)nowhere); /* string */
    if (how == 'o')
        sink = largest + 1; /* overflow */
    if (how == 'O')
        sink = largest + 2; /* second overflow */
    return 0;
}

int main(int argc, char **argv)
{
    sink = crash(argv[argc - 1][0]); /* in main */
    return 0;
}
