#include <string.h>

#include "frontend/lint/lint.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/os/progress.h"

static const struct {
    const char *name;
    bool stops_the_build;
} checks[] = {
    [CHECK_ASSEMBLY] = {"assembly", true},
    [CHECK_INTRINSIC] = {"intrinsic", true},
    [CHECK_CPU_CONDITION] = {"cpu-condition", false},
    [CHECK_CPU_OPTION] = {"option", true},
    [CHECK_WORD_SIZE] = {"word-size", false},
    [CHECK_DLOPEN] = {"dlopen", false},
    [CHECK_LONG_DOUBLE] = {"long-double", false},
    [CHECK_COMPILES] = {"compile", true},
};

/* For each file and line, a bit for each check that has reported it. */
static struct {
    char *key;
    unsigned value;
} *reported;

char *take_text(CXString string)
{
    const char *text = clang_getCString(string);
    char *copy = format_string("%s", text ? text : "");
    clang_disposeString(string);
    return copy;
}

static bool is_news(const char *path, unsigned line, enum check check)
{
    if (!reported)
        sh_new_strdup(reported);
    char *real = realpath(path, nullptr);
    char *key = format_string("%s:%u", real ? real : path, line);
    unsigned before = shget(reported, key);
    shput(reported, key, before | 1U << check);
    free(key);
    free(real);
    /* clang's own error adds nothing to a line whose cause has been named. */
    return check == CHECK_COMPILES ? !before : !(before & 1U << check);
}

void report_in_file(const char *path, unsigned line, unsigned column, enum check check,
                    const char *message)
{
    if (!is_news(path, line, check))
        return;
    hide_progress();
    print_escaped(stderr, path);
    if (line)
        fprintf(stderr, ":%u:%u", line, column);
    fputs(checks[check].stops_the_build ? ": error: " : ": warning: ", stderr);
    print_escaped(stderr, message);
    fprintf(stderr, " [%s]\n", checks[check].name);
}

void report(CXSourceLocation location, enum check check, const char *message)
{
    if (clang_Location_isInSystemHeader(location))
        return;
    CXFile file;
    unsigned line;
    unsigned column;
    clang_getExpansionLocation(location, &file, &line, &column, nullptr);
    char *path = take_text(clang_getFileName(file));
    report_in_file(file ? path : "<command line>", file ? line : 0, column, check, message);
    free(path);
}

size_t count_findings(void)
{
    return shlenu(reported);
}
