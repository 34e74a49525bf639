/* A call through a pointer of another type must pass and return what native CPUs do, whether or not
 * the optimiser sees the target. */
#pragma clang diagnostic ignored "-Wdeprecated-non-prototype"
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

struct pair {
    short a, b;
};
struct wide {
    int a, b;
};
static char text[64];
static int total;

static long long gives_wide(int n)
{
    return (7LL << 32) + n;
}
static double gives_real(int n)
{
    return total += n;
}
static struct wide gives_struct(int n)
{
    return (struct wide){total += n, 2};
}
static char *gives_pointer(char *p)
{
    return p + 1;
}
static int gives_int(int n)
{
    return 0x1200 + n;
}
static _Bool gives_bool(int n)
{
    return n;
}
static short gives_short(void)
{
    return -5;
}
static unsigned takes_pair(struct pair p)
{
    return p.a + p.b;
}
static int takes_short(short a, unsigned char b)
{
    return a + b;
}
static double takes_reals(double a, float b)
{
    return a - b;
}
static int reads_few(int used, int b, int c, int d, int e, int f, int g, int h, int i, double j)
{
    return used;
}
static int shares_its_type(char *to, const char *pattern, double value)
{
    return 99;
}
static int (*volatile kept)(char *, const char *, double) = shares_its_type;

static int add_all(int count, ...)
{
    va_list list;
    va_start(list, count);
    while (count--)
        total += va_arg(list, int);
    va_end(list);
    return total;
}

#define SEEN(type, function) ((__typeof__(type) *)(void *)function)
#define HIDDEN(type, function) ((__typeof__(type) *)(void *volatile){function})

#define CHECK(AS)                                                                                  \
    total = 0;                                                                                     \
    EXPECT(AS(int(int), gives_wide)(3) == 3);                                                      \
    AS(void(int), gives_real)(1);                                                                  \
    AS(int(int, double), gives_struct)(2, 0.5);                                                    \
    AS(double(int, int, int), add_all)(2, 10, 20);                                                 \
    AS(void(int, long, unsigned), add_all)(2, -1, -2);                                             \
    EXPECT(total == 30);                                                                           \
    EXPECT(AS(long(long), gives_pointer)((long)text) == (long)text + 1);                           \
    EXPECT(AS(void *(void *), gives_int)((void *)5) == (void *)0x1205);                            \
    EXPECT(AS(unsigned char(int), gives_int)(0x34) == 0x34);                                       \
    EXPECT(AS(int(int), gives_bool)(256) == 1 && AS(int(void), gives_short)() == -5);              \
    EXPECT(AS(unsigned(unsigned), takes_pair)(0x30004) == 7);                                      \
    EXPECT(AS(int(), takes_short)(-300, 200) == -100);                                             \
    EXPECT(AS(double(double, float, int, double, long long), takes_reals)(2, 0.5f, 1, 1, 1)        \
           == 1.5);                                                                                \
    EXPECT(AS(int(int), reads_few)(8) == 8);                                                       \
    EXPECT(AS(int(int, ...), gives_int)(1, 2.5, text) == 0x1201);                                  \
    EXPECT(AS(int(), sprintf)(text, "%.1f", 2.5) == 3 && strcmp(text, "2.5") == 0);                \
    EXPECT(AS(int(char *, const char *, int, long long), sprintf)(text, "%d %llx", 1, 1LL << 36)   \
           == 12);                                                                                 \
    EXPECT(AS(int(const char *, int, int), open)("/dev/null", O_RDONLY, 0) >= 0)

int main(void)
{
    CHECK(SEEN);
    CHECK(HIDDEN);
    EXPECT(kept(text, "", 0) == 99);
    puts("ok");
    return 0;
}
