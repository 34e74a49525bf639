#include "frontend/linker/version_script.h"

#include <fnmatch.h>
#include <string.h>

#include "frontend/linker/symbols.h"
#include "support/base/containers.h"
#include "support/base/strings.h"
#include "support/os/file.h"

#define WHITESPACE " \t\r\n\f\v"

static const char *skip_blanks(const char *cursor)
{
    for (;;) {
        cursor += strspn(cursor, WHITESPACE);
        const char *comment_end = has_prefix(cursor, "/*") ? strstr(cursor + 2, "*/") : nullptr;
        if (comment_end)
            cursor = comment_end + strlen("*/");
        else if (*cursor == '#')
            cursor += strcspn(cursor, "\n");
        else
            return cursor;
    }
}

/* Returns punctuation, a word, or a string with its opening quote; null at the end. */
static const char *read_token(const char **cursor)
{
    const char *start = skip_blanks(*cursor);
    if (!*start)
        return nullptr;
    size_t length = 1;
    if (*start == '"') {
        length += strcspn(start + 1, "\"");
    } else if (!strchr("{};:", *start)) {
        length = strcspn(start, WHITESPACE "{};:");
        while (has_prefix(start + length, "::"))
            length += strlen("::") + strcspn(start + length + strlen("::"), WHITESPACE "{};:");
    }
    *cursor = start + length + (*start == '"' && start[length]);
    return format_string("%.*s", (int)length, start);
}

void add_symbol_pattern(struct version_script *script, struct symbol_pattern pattern)
{
    pattern.is_literal |= !strpbrk(pattern.pattern, "*?[");
    if (!pattern.is_literal || pattern.is_demangled)
        arrput(script->other_patterns, pattern);
    else if (shgeti(script->exact_names, pattern.pattern) < 0)
        shput(script->exact_names, pattern.pattern, pattern);
}

static void parse_script(struct version_script *script, const char *cursor)
{
    struct symbol_pattern current = {.version = ""};
    unsigned depth = 0;
    for (const char *token; (token = read_token(&cursor));) {
        char next = *skip_blanks(cursor);
        if (*token == '{') {
            depth++;
        } else if (*token == '}') {
            current.is_demangled = false;
            if (--depth == 0)
                current = (struct symbol_pattern){.version = ""};
        } else if (next == '{' && depth == 0) {
            current.version = *token == ';' ? "" : token;
        } else if (next == '{') {
            current.is_demangled = strcmp(token, "\"C++") == 0;
        } else if (next == ':') {
            current.is_local = strcmp(token, "local") == 0;
        } else if (depth > 0 && !strchr(";:", *token) && next != '"') {
            current.is_literal = *token == '"';
            current.pattern = token + current.is_literal;
            add_symbol_pattern(script, current);
        }
    }
}

struct version_script read_version_scripts(const char *const *paths)
{
    struct version_script script = {};
    for (size_t i = 0; i < arrlenu(paths); i++) {
        struct bytes content = read_file(paths[i], SIZE_MAX);
        parse_script(&script, (const char *)content.data);
        free(content.data);
    }
    return script;
}

/* As in GNU ld: a literal, then a wildcard pattern, then "*"; and global before local. */
static int get_precedence(const struct symbol_pattern *pattern)
{
    int specificity = pattern->is_literal ? 2 : strcmp(pattern->pattern, "*") != 0;
    return 2 * specificity + !pattern->is_local;
}

const struct symbol_pattern *match_symbol(struct version_script *script, const char *name)
{
    if (shgeti(script->exact_names, name) >= 0)
        return &shgetp(script->exact_names, name)->value;
    const struct symbol_pattern *best = nullptr;
    const char *demangled_name = nullptr;
    for (size_t i = 0; i < arrlenu(script->other_patterns); i++) {
        const struct symbol_pattern *pattern = &script->other_patterns[i];
        if (pattern->is_demangled && !demangled_name)
            demangled_name = demangle_name(name);
        const char *subject = pattern->is_demangled ? demangled_name : name;
        bool is_match = pattern->is_literal ? strcmp(pattern->pattern, subject) == 0
                                            : fnmatch(pattern->pattern, subject, 0) == 0;
        if (is_match && (!best || get_precedence(pattern) >= get_precedence(best)))
            best = pattern;
    }
    return best;
}
