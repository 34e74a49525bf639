/* Calls without a prototype, or through a pointer that is variadic when its target is not or the
 * reverse, must work as they do on native CPUs. */
#pragma clang diagnostic ignored "-Wdeprecated-non-prototype"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

int add(), format(), first_of();
double half_of();
int tentative __attribute__((common));
void count_call(int unread, const char *also_unread);

static char text[64];
static int narrow(signed char value)
{
    return value;
}
static signed char minus_two(void)
{
    return -2;
}
static int subtract(int a, int b)
{
    return a - b;
}

int main(void)
{
    EXPECT(add(2, 3) == 5 && add(2, 3, 4) == 5 && first_of(9) == 9 && half_of(5.0f, 'a') == 2.5);
    format(text, "%d %.1f %lld", 1, 2.5, 3LL << 40);
    EXPECT(strcmp(text, "1 2.5 3298534883328") == 0);
    count_call(1, "");
    EXPECT(tentative == 1);

    int (*volatile unprototyped)() = format;
    unprototyped(text, "%s %d", "words", 7);
    EXPECT(strcmp(text, "words 7") == 0);
    unprototyped(text, "%d %.1f", 7, 0.5);
    EXPECT(strcmp(text, "7 0.5") == 0);

    int (*volatile variadic)(char *, const char *, ...) =
        (int (*)(char *, const char *, ...))unprototyped;
    variadic(text, "%.1f %d%d%d%d%d%d%d%d%d%d%d%d", 1.5, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2);
    EXPECT(strcmp(text, "1.5 123456789012") == 0);
    variadic(text, "none");
    EXPECT(strcmp(text, "none") == 0 && (void *)variadic == (void *)format);

    int (*volatile plain_as_variadic)(int, ...) = (int (*)(int, ...))subtract;
    EXPECT(plain_as_variadic(9, 4) == 5);
    int (*volatile takes_int)(int) = (int (*)(int))narrow;
    EXPECT(takes_int(-3) == -3);
    signed char (*volatile gives_char)(void) = minus_two;
    EXPECT(gives_char() == -2);
    puts("ok");
    return 0;
}
