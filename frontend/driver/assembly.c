#include "frontend/driver/assembly.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "support/base/diagnostic.h"
#include "support/base/strings.h"
#include "support/os/file.h"

bool contains_ir_text(const char *path)
{
    if (strcmp(path, "-") == 0)
        return false;
    struct bytes content = read_file(path, SIZE_MAX);
    bool is_ir = has_prefix((const char *)content.data, "; ModuleID = ");
    free(content.data);
    return is_ir;
}

static bool makes_nothing(const char *line)
{
    return !*line || *line == '#'
        || (!strchr(line, ';')
            && matches_any(line, ".section[[:blank:]]* .previous .text .data .end .file* .ident*"));
}

bool check_assembly_is_empty(const char *path)
{
    struct bytes content = read_file(path, SIZE_MAX);
    const char *file = path;
    unsigned long number = 0;
    bool is_empty = true;
    for (char *rest = (char *)content.data; rest && is_empty; number++) {
        char *line = strsep(&rest, "\n");
        while (isspace((unsigned char)*line))
            line++;
        if (matches_any(line, "#?[0-9]*?\"*\"*")) {
            number = strtoul(line + 1, &line, 10) - 1;
            *strrchr(line, '"') = 0;
            file = line + strlen(" \"");
        } else if (!makes_nothing(line)) {
            print_escaped(stderr, file);
            fprintf(stderr, ":%lu: error: assembly source is not portable\n", number);
            is_empty = false;
        }
    }
    free(content.data);
    return is_empty;
}
