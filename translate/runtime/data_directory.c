/* Where the translator put the program's data files. */
#include "translate/runtime/data_suffix.h"
#include "translate/runtime/primitives.h"

static bool ends_with(const char *string, size_t length, const char *end, size_t end_length)
{
    return length > end_length
        && __builtin_memcmp(string + length - end_length, end, end_length) == 0;
}

int32_t pexe_data_folder(word buffer, word size)
{
    static const char suffix[] = DATA_DIRECTORY_SUFFIX "/", replaced[] = " (deleted)";
    char *path = to_pointer(buffer);
    long length = KERNEL(__NR_readlinkat, AT_FDCWD, "/proc/self/exe", path, size);
    if (length < 0)
        return (int32_t)length;
    if (length + sizeof suffix > size)
        return -PORTABLE_ENAMETOOLONG;
    /* After an upgrade, the kernel adds this to the name of a program that is still running. */
    path[length] = 0;
    if (ends_with(path, length, replaced, sizeof replaced - 1)
        && KERNEL(__NR_faccessat, AT_FDCWD, path, 0) < 0)
        length -= sizeof replaced - 1;
    copy_bytes(path + length, suffix, sizeof suffix);
    return (int32_t)(length + sizeof suffix - 1);
}
