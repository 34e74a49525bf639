#include "frontend/linker/dependencies.h"

#include <string.h>

#include "support/base/containers.h"
#include "support/os/file.h"

static void append_name(uint8_t **text, const char *name, const char *ending)
{
    for (; *name; name++) {
        if (strchr(" #$", *name))
            arrput(*text, *name == '$' ? '$' : '\\');
        arrput(*text, (uint8_t)*name);
    }
    memcpy(arraddnptr(*text, strlen(ending)), ending, strlen(ending));
}

void write_dependency_file(const char *path, const char *target, const char *const *files)
{
    uint8_t *text = nullptr;
    append_name(&text, target, ":");
    for (size_t i = 0; i < arrlenu(files); i++) {
        arrput(text, ' ');
        append_name(&text, files[i], "");
    }
    arrput(text, '\n');
    for (size_t i = 0; i < arrlenu(files); i++)
        append_name(&text, files[i], ":\n");
    write_output(path, (struct bytes){text, arrlenu(text)}, OUTPUT_DATA);
    arrfree(text);
}
