/* What main.c calls without knowing the types. */
#pragma clang diagnostic ignored "-Wdeprecated-non-prototype"
#include <stdarg.h>
#include <stdio.h>

int tentative __attribute__((common));

int add(a, b)
short a;
int b;
{
    return a + b;
}
int first_of(a, unread)
int a;
char *unread;
{
    return a;
}
double half_of(value)
float value;
{
    return value / 2;
}
int count_call(void)
{
    return ++tentative;
}

int format(char *text, const char *pattern, ...)
{
    va_list list;
    va_start(list, pattern);
    int length = vsprintf(text, pattern, list);
    va_end(list);
    return length;
}
