/* config.guess and gnulib know musl by a macro of its <stdarg.h>, which clang's own hides. */
#include_next <stdarg.h>

#if defined va_start && !defined __DEFINED_va_list
#define __DEFINED_va_list
#endif
