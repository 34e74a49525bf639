/* Splitting the text into statements and tokens, and reading those. */
#include <stdarg.h>

#include "support/base/containers.h"
#include "tests/backend/assembler/assembler.h"

/* Commas and parentheses are only for the reader. A string keeps its opening quote. */
static const char separators[] = " \t\r,()";

struct statement *split_statements(char *text)
{
    struct statement *statements = nullptr, current = {.line = 1};
    for (;;) {
        text += strspn(text, separators);
        char *end = *text == '"' ? text + 1 + strcspn(text + 1, "\"\n")
                                 : text + strcspn(text, " \t\r,();#\n");
        if (end > text)
            arrput(current.tokens, text);
        char delimiter = *end;
        *end = '\0';
        if (delimiter == '#') {
            end += 1 + strcspn(end + 1, "\n");
            delimiter = *end;
        }
        text = end + 1;
        if (current.tokens && strchr(";\n", delimiter)) {
            arrput(statements, current);
            current.tokens = nullptr;
        }
        current.line += delimiter == '\n';
        if (!delimiter)
            return statements;
    }
}

void fail_at_statement(const struct assembler *assembler, const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fail("%s:%u: %s", assembler->path, assembler->statement->line, message);
}

const char *peek_token(const struct assembler *assembler, size_t distance)
{
    size_t position = assembler->position + distance;
    return position < arrlenu(assembler->statement->tokens) ? assembler->statement->tokens[position]
                                                            : "";
}

const char *read_token(struct assembler *assembler)
{
    if (!*peek_token(assembler, 0))
        fail_at_statement(assembler, "the statement is incomplete");
    return assembler->statement->tokens[assembler->position++];
}

bool accept_token(struct assembler *assembler, const char *expected)
{
    bool is_match = strcmp(peek_token(assembler, 0), expected) == 0;
    assembler->position += is_match;
    return is_match;
}

void expect_token(struct assembler *assembler, const char *expected)
{
    if (!accept_token(assembler, expected))
        fail_at_statement(assembler, "expected '%s', found '%s'",
                          *expected ? expected : "end of statement", peek_token(assembler, 0));
}

const char *accept_attribute(struct assembler *assembler, const char *name)
{
    char **tokens = assembler->statement->tokens + assembler->position;
    size_t length = strlen(name);
    for (size_t i = 0; strchr(peek_token(assembler, i), '='); i++) {
        char *token = tokens[i];
        if (strncmp(token, name, length) == 0 && token[length] == '=') {
            tokens[i] = tokens[0];
            tokens[0] = token;
            assembler->position++;
            return token + length + 1;
        }
    }
    return nullptr;
}

int accept_name(struct assembler *assembler, const char *const names[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && accept_token(assembler, names[i]))
            return (int)i;
    return -1;
}
