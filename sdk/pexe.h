/* What a pexe can do that other programs cannot. */
#ifndef PEXE_H
#define PEXE_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((__nothrow__)) long __pexe_data_folder(char *, long);

/* The absolute path of a file or folder that pexe-finalize --data added, to be freed; "" names the
 * data folder itself. Returns NULL and sets errno if the device cannot find the folder. */
static __inline char *pexe_data_path(const char *name)
{
    enum { longest_folder = 4096 };
    char *path = (char *)malloc(longest_folder + strlen(name));
    long length = path ? __pexe_data_folder(path, longest_folder) : -ENOMEM;
    if (length >= 0)
        return strcat(path, name);
    free(path);
    errno = (int)-length;
    return NULL;
}

#ifdef __cplusplus
}
#endif

#endif
