/* musl's has a private name, which vsprintf calls: old programs define vsnprintf with vsprintf. */
#include <stdarg.h>
#include <stdio.h>

hidden int __vsnprintf(char *restrict text, size_t size, const char *restrict format, va_list list);

int vsnprintf(char *restrict text, size_t size, const char *restrict format, va_list list)
{
    return __vsnprintf(text, size, format, list);
}
