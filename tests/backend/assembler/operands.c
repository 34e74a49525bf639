/* Names, numbers, types and operands. */
#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "support/base/containers.h"
#include "support/base/strings.h"
#include "tests/backend/assembler/assembler.h"
#include "tests/backend/bits.h"
#include "tests/tools/forge.h"

static const char *const symbol_kind_names[] = {"signature", "function", "variable",
                                                "value",     "block",    "label"};

static char *make_key(const struct assembler *assembler, const char *name, enum symbol_kind kind)
{
    bool is_local = kind >= SYMBOL_VALUE && !strchr(name, '.');
    return is_local ? format_string("%s.%s", assembler->function_name, name)
                    : format_string("%s", name);
}

void define_symbol(struct assembler *assembler, const char *name, enum symbol_kind kind,
                   size_t index)
{
    char *key = make_key(assembler, name, kind);
    if (shgeti(assembler->symbols, key) >= 0)
        fail_at_statement(assembler, "'%s' is defined twice", name);
    shput(assembler->symbols, key, ((struct definition){kind, (uint32_t)index}));
    free(key);
}

static bool is_symbol(struct assembler *assembler, const char *key, enum symbol_kind kind)
{
    return shgeti(assembler->symbols, key) >= 0 && shget(assembler->symbols, key).kind == kind;
}

uint32_t find_symbol(struct assembler *assembler, const char *name, enum symbol_kind kind)
{
    char *key = make_key(assembler, name, kind);
    if (!is_symbol(assembler, key, kind))
        fail_at_statement(assembler, "there is no %s '%s'", symbol_kind_names[kind], name);
    uint32_t index = shget(assembler->symbols, key).index;
    free(key);
    return index;
}

uint32_t find_signature(struct assembler *assembler, const char *name)
{
    if (is_symbol(assembler, name, SYMBOL_FUNCTION))
        return assembler->module->functions[find_symbol(assembler, name, SYMBOL_FUNCTION)]
            .signature;
    return find_symbol(assembler, name, SYMBOL_SIGNATURE);
}

uint64_t parse_integer(const struct assembler *assembler, const char *text)
{
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, strchr(text, 'x') ? 16 : 10);
    if (end == text || *end || errno)
        fail_at_statement(assembler, "expected an integer, found '%s'", text);
    return number;
}

uint8_t parse_alignment(const struct assembler *assembler, const char *text)
{
    uint64_t alignment = parse_integer(assembler, text);
    if (__builtin_popcountg(alignment) != 1)
        fail_at_statement(assembler, "the alignment %s is not a power of two", text);
    return (uint8_t)__builtin_ctzg(alignment);
}

struct type parse_type(const struct assembler *assembler, const char *text, size_t length)
{
    for (enum scalar scalar = SCALAR_COUNT; scalar-- > 0;) {
        if (!has_prefix(text, get_scalar_name(scalar)))
            continue;
        char *end = (char *)text + strlen(get_scalar_name(scalar));
        unsigned long lanes = *end == 'x' ? strtoul(end + 1, &end, 10) : 0;
        if (end == text + length && lanes <= MAX_LANES)
            return (struct type){scalar, (uint16_t)lanes};
    }
    fail_at_statement(assembler, "expected a type, found '%.*s'", (int)length, text);
}

static uint64_t parse_float(const struct assembler *assembler, const char *text, enum scalar scalar)
{
    bool is_negative = *text == '-';
    if (has_prefix(text + is_negative, "nan:"))
        return (is_negative ? get_sign_bit(scalar) : 0) | encode_float(INFINITY, scalar)
            | parse_integer(assembler, strchr(text, ':') + 1);
    char *end;
    double number = scalar == SCALAR_F32 ? strtof(text, &end) : strtod(text, &end);
    if (*end)
        fail_at_statement(assembler, "expected a floating-point number, found '%s'", text);
    return encode_float(number, scalar);
}

/* Taking the address of a function or a label sets the flags that allow it. */
static struct operand parse_address(struct assembler *assembler, const char *text)
{
    struct function *functions = assembler->module->functions;
    size_t length = strcspn(text, ".+-");
    char *name = format_string("%.*s", (int)length, text);
    struct operand address;
    if (text[length] == '.') {
        address = (struct operand){OPERAND_LABEL, find_symbol(assembler, name, SYMBOL_FUNCTION),
                                   find_symbol(assembler, text, SYMBOL_LABEL)};
        if (assembler->function_name)
            functions[assembler->function].flags |= FUNCTION_USES_LABELS;
    } else if (is_symbol(assembler, text, SYMBOL_FUNCTION)) {
        address =
            (struct operand){OPERAND_FUNCTION, find_symbol(assembler, text, SYMBOL_FUNCTION), 0};
        functions[address.index].flags |= FUNCTION_ADDRESS_TAKEN;
    } else {
        address =
            (struct operand){OPERAND_VARIABLE, find_symbol(assembler, name, SYMBOL_VARIABLE),
                             text[length] ? (int64_t)parse_integer(assembler, text + length) : 0};
    }
    free(name);
    return address;
}

struct operand read_operand(struct assembler *assembler, enum scalar scalar)
{
    const char *text = read_token(assembler);
    if (!scalar)
        fail_at_statement(assembler, "the operand '%s' is one too many, or a type is missing",
                          text);
    if (*text == '%')
        return value(find_symbol(assembler, text, SYMBOL_VALUE));
    if (strcmp(text, "undefined") == 0)
        return (struct operand){.kind = OPERAND_UNDEFINED};
    if (is_float(make_scalar_type(scalar)))
        return constant(sign_extend(parse_float(assembler, text, scalar), scalar));
    if (!isdigit(*text) && *text != '-')
        return parse_address(assembler, text);
    uint64_t bits = parse_integer(assembler, text);
    if (bits > get_scalar_mask(scalar) && (int64_t)bits != sign_extend(bits, scalar))
        fail_at_statement(assembler, "%s does not fit %s", text, get_scalar_name(scalar));
    return constant(sign_extend(bits, scalar));
}
