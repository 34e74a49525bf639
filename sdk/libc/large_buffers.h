/* For the files of musl that make a stream's buffer. Its 1 KiB would mean many system calls. */
#include <stdio.h>

#undef BUFSIZ
#define BUFSIZ 8192
