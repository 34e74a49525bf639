/* Names that the benchmarks' programs need and WASI's headers lack. */
#include <stdio.h>

#define L_tmpnam 32
enum { F_RDLCK, F_WRLCK, F_UNLCK, F_GETLK = 5, F_SETLK, F_SETLKW };
int fchmod(int descriptor, unsigned mode);
int fchown(int descriptor, unsigned owner, unsigned group);
unsigned geteuid(void);

#ifndef __cplusplus
/* Wasmer calls every standard stream a terminal, and libc would then write each line alone. */
__attribute__((weak)) int __isatty(int descriptor)
{
    return 0;
}
int isatty(int descriptor) __attribute__((weak, alias("__isatty")));
#endif
