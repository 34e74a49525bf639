#include "support/base/assembly_text.h"

#include <ctype.h>
#include <string.h>

static bool starts_with(const char *position, const char *end, const char *prefix)
{
    return (size_t)(end - position) >= strlen(prefix)
        && memcmp(position, prefix, strlen(prefix)) == 0;
}

bool is_empty_assembly(const char *source, size_t length)
{
    for (const char *position = source, *end = source + length; position < end; position++) {
        if (starts_with(position, end, "#") || starts_with(position, end, "//")) {
            position = memchr(position, '\n', (size_t)(end - position));
            if (!position)
                return true;
        } else if (starts_with(position, end, "/*")) {
            position = memmem(position + 2, (size_t)(end - position) - 2, "*/", 2);
            if (!position)
                return false;
            position++;
        } else if (*position != ';' && !isspace((unsigned char)*position)) {
            return false;
        }
    }
    return true;
}
