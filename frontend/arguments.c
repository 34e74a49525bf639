#include "frontend/arguments.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"
#include "support/os/file.h"
#include "support/os/process.h"
#include "support/os/temporary.h"

enum {
    MAX_RESPONSE_DEPTH = 64,
    MAX_RESPONSE_SIZE = 1 << 28,
    MAX_COMMAND_SIZE = 100000, /* The kernel always takes 128 KiB. */
};

void append_arguments(const char ***list, ...)
{
    va_list more;
    va_start(more, list);
    for (const char *argument; (argument = va_arg(more, const char *));)
        arrput(*list, argument);
    va_end(more);
}

void append_list(const char ***list, const char *const *more)
{
    for (size_t i = 0; i < arrlenu(more); i++)
        arrput(*list, more[i]);
}

/* Unquotes the next word in place. Returns null at the end of the text. */
static char *take_word(char **text)
{
    char *from = *text;
    while (isspace((unsigned char)*from))
        from++;
    if (!*from)
        return nullptr;
    char *word = from;
    char *to = from;
    for (char quote = 0; *from && (quote || !isspace((unsigned char)*from)); from++) {
        if (*from == '\\' && from[1])
            *to++ = *++from;
        else if (*from == quote)
            quote = 0;
        else if (!quote && (*from == '"' || *from == '\''))
            quote = *from;
        else
            *to++ = *from;
    }
    *text = *from ? from + 1 : from;
    *to = 0;
    return word;
}

static char *read_response_file(const char *path)
{
    struct bytes content = read_file(path, MAX_RESPONSE_SIZE);
    if (memchr(content.data, 0, content.size))
        fail("%s: a response file must be UTF-8 text", path);
    char *text = (char *)content.data;
    const char *from = skip_byte_order_mark(text);
    char *to = text;
    for (; *from; from++)
        if (from[0] != '\r' || from[1] != '\n')
            *to++ = *from;
    *to = 0;
    return text;
}

static void expand(const char ***list, const char *argument, unsigned depth)
{
    if (argument[0] != '@' || access(argument + 1, F_OK) != 0) {
        arrput(*list, argument);
        return;
    }
    if (depth == MAX_RESPONSE_DEPTH)
        fail("%s: the response file includes itself", argument + 1);
    char *text = read_response_file(argument + 1);
    for (const char *word; (word = take_word(&text));)
        expand(list, word, depth + 1);
}

void append_expanded(const char ***list, const char *argument)
{
    expand(list, argument, 0);
}

static char *write_response_file(const char *const *arguments, size_t count)
{
    uint8_t *text = nullptr;
    for (size_t i = 0; i < count; i++) {
        arrput(text, '"');
        for (const char *at = arguments[i]; *at; at++) {
            if (*at == '"' || *at == '\\')
                arrput(text, '\\');
            arrput(text, (uint8_t)*at);
        }
        arrput(text, '"');
        arrput(text, '\n');
    }
    const char *path = make_temporary_file(".rsp");
    write_file(path, (struct bytes){text, arrlenu(text)});
    arrfree(text);
    return format_string("@%s", path);
}

int run_list(const char **list)
{
    size_t size = 0;
    for (size_t i = 0; i < arrlenu(list); i++)
        size += strlen(list[i]) + 1 + sizeof *list;
    if (size > MAX_COMMAND_SIZE) {
        list[1] = write_response_file(list + 1, arrlenu(list) - 1);
        arrsetlen(list, 2);
    }
    arrput(list, nullptr);
    int status = run_command(list);
    arrfree(list);
    return status;
}

void print_list(const char *const *list)
{
    for (size_t i = 0; i < arrlenu(list); i++) {
        bool quoted = !*list[i];
        for (const char *at = list[i]; *at; at++)
            quoted |= !isalnum((unsigned char)*at) && !strchr("+,-./:=@_", *at);
        fputs(quoted ? " \"" : " ", stderr);
        char *argument = nullptr;
        for (const char *at = list[i]; *at; at++) {
            if (strchr("\"\\$`", *at))
                arrput(argument, '\\');
            arrput(argument, *at);
        }
        arrput(argument, 0);
        print_escaped(stderr, argument);
        arrfree(argument);
        fputs(quoted ? "\"" : "", stderr);
    }
    fputc('\n', stderr);
}
