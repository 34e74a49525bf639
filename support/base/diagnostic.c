#include "support/base/diagnostic.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "support/base/containers.h"
#include "support/base/utf8.h"

/* Unicode's bidirectional controls, line and paragraph separators, and invisible format characters.
 * The joiners U+200C and U+200D are not listed, since ordinary text in many scripts needs them. */
static bool is_invisible_format(uint32_t code_point)
{
    static const struct {
        uint32_t first, last;
    } ranges[] = {
        {0x00ad, 0x00ad}, {0x061c, 0x061c},   {0x180e, 0x180e},   {0x200b, 0x200b},
        {0x200e, 0x200f}, {0x2028, 0x202e},   {0x2060, 0x206f},   {0xfeff, 0xfeff},
        {0xfff9, 0xfffb}, {0x1d173, 0x1d17a}, {0xe0000, 0xe007f},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (code_point >= ranges[i].first && code_point <= ranges[i].last)
            return true;
    return false;
}

void print_escaped(FILE *stream, const char *string)
{
    for (const char *end = string + strlen(string); string < end;) {
        uint32_t code_point;
        size_t length = decode_utf8(string, (size_t)(end - string), &code_point);
        if (!length || is_control_character(code_point))
            fprintf(stream, "\\x%02x", length ? code_point : (uint8_t)*string);
        else if (is_invisible_format(code_point))
            fprintf(stream, code_point > 0xffff ? "\\U%08x" : "\\u%04x", code_point);
        else
            fwrite(string, 1, length, stream);
        string += length ? length : 1;
    }
}

__attribute__((format(printf, 3, 0))) static void
print_message(const char *kind, const char *cause, const char *format, va_list arguments)
{
    char message[8192]; /* Not on the heap: running out of memory is reported here too. */
    vsnprintf(message, sizeof message, format, arguments);
    flockfile(stderr);
    fprintf(stderr, "%s: %s: ", program_invocation_short_name, kind);
    print_escaped(stderr, message);
    if (cause)
        fprintf(stderr, ": %s", cause);
    fputc('\n', stderr);
    funlockfile(stderr);
}

#define PRINT_MESSAGE(kind, cause)                                                                 \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        print_message(kind, cause, format, arguments);                                             \
        va_end(arguments);                                                                         \
    } while (0)

void report_error(const char *format, ...)
{
    PRINT_MESSAGE("error", nullptr);
}

void report_warning(const char *format, ...)
{
    PRINT_MESSAGE("warning", nullptr);
}

void report_note(const char *format, ...)
{
    PRINT_MESSAGE("note", nullptr);
}

[[noreturn]] void fail(const char *format, ...)
{
    PRINT_MESSAGE("error", nullptr);
    exit(EXIT_BAD_INPUT);
}

[[noreturn]] void fail_with_errno(const char *format, ...)
{
    PRINT_MESSAGE("error", strerror(errno));
    exit(EXIT_BAD_INPUT);
}

[[noreturn]] void bug(const char *format, ...)
{
    PRINT_MESSAGE("internal error", nullptr);
    quick_exit(EXIT_BUG); /* exit would run destructors while other threads run. */
}
