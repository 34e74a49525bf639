#include "support/base/strings.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "support/base/memory.h"

bool has_prefix(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool has_suffix(const char *string, const char *suffix)
{
    size_t length = strlen(string);
    return length >= strlen(suffix) && strcmp(string + length - strlen(suffix), suffix) == 0;
}

bool matches_any(const char *string, const char *patterns)
{
    char *copy = format_string("%s", patterns);
    char *rest = copy;
    bool matched = false;
    while (rest && !matched)
        matched = fnmatch(strsep(&rest, " "), string, 0) == 0;
    free(copy);
    return matched;
}

const char *skip_byte_order_mark(const char *string)
{
    static const char mark[] = "\xef\xbb\xbf";
    return has_prefix(string, mark) ? string + strlen(mark) : string;
}
