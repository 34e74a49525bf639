/* Structs, vectors and wide numbers must arrive whole through "..." and by value, aligned as they
 * ask, and the callee must get a copy. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

struct tiny {
    char a, b, c;
};
struct pair {
    int a;
    float b;
};
struct aligned8 {
    double value;
};
struct large {
    long long values[9];
};
struct over {
    _Alignas(64) int value;
};
typedef int ints __attribute__((vector_size(16)));

static volatile int one = 1;

static void read_all(va_list list)
{
    EXPECT(va_arg(list, struct tiny).c == 3);
    EXPECT(va_arg(list, struct aligned8).value == 2.5);
    EXPECT(va_arg(list, struct pair).b == 0.25f);
    EXPECT(va_arg(list, struct large).values[8] == -8);
    EXPECT(va_arg(list, int) == 77);
    EXPECT(va_arg(list, ints)[3] == 4);
    EXPECT(va_arg(list, struct over).value == 64);
    EXPECT(va_arg(list, _Complex double) == 1.5);
#ifdef __SIZEOF_INT128__
    EXPECT(va_arg(list, __int128) == (__int128)5 << 100);
#endif
    EXPECT(va_arg(list, long double) == 0.125L);
}

__attribute__((noinline)) static struct pair receive(struct large first, ...)
{
    va_list list, copy;
    va_start(list, first);
    va_copy(copy, list);
    read_all(list);
    read_all(copy);
    va_end(copy);
    va_end(list);
    return (struct pair){first.values[8], 1};
}

__attribute__((noinline)) static int spoil(struct large large, struct over over)
{
    volatile uintptr_t address = (uintptr_t)&over;
    *(volatile long long *)&large.values[8] = *(volatile int *)&over.value = 0;
    return address % 64 == 0;
}

static int sum(int count, ...)
{
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--)
        total += va_arg(list, int);
    va_end(list);
    return total;
}

int main(void)
{
    struct large large = {{[8] = -8 * one}};
    struct over over = {64 * one};
    EXPECT(spoil(large, over) && large.values[8] == -8 && over.value == 64);
    struct pair result =
        receive(large, (struct tiny){1, 2, 3}, (struct aligned8){2.5}, (struct pair){1, 0.25f},
                large, 77, (ints){1, 2, 3, 4}, over, (_Complex double)1.5,
#ifdef __SIZEOF_INT128__
                (__int128)5 << 100,
#endif
                0.125L);
    EXPECT(result.a == -8 && result.b == 1);
    EXPECT(sum(3, sum(2, one, 2), sum(0), sum(1, sum(2, 10, 20))) == 33);
    puts("ok");
    return 0;
}
