#include "translate/common/runtime_path.h"

#include <stdlib.h>
#include <unistd.h>

#include "support/base/diagnostic.h"
#include "support/base/memory.h"
#include "support/os/file.h"

char *find_runtime_archive(const struct machine *machine)
{
    char *relative_path = format_string("lib/pexe/runtime/%s.a", machine->runtime);
    char *path = get_installed_path(relative_path);
    if (access(path, R_OK) != 0)
        fail_with_errno("this installation cannot translate for %s: %s", machine->target->name,
                        path);
    free(relative_path);
    return path;
}
