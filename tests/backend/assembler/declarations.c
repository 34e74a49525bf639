/* The two passes over the statements: the first defines every name, and the second assembles what
 * refers to names. */
#include <ctype.h>

#include "abi/disassemble.h"
#include "support/base/containers.h"
#include "support/base/strings.h"
#include "tests/backend/assembler/assembler.h"
#include "tests/tools/forge.h"

struct function_progress {
    uint32_t value_count, block_count;
};

/* Equal signatures become one, as must-tail needs. A declared one keeps its number all the same. */
static uint32_t intern_signature(struct module *module, struct signature signature,
                                 bool is_declared)
{
    size_t count = arrlenu(signature.parameters);
    uint32_t index = 0;
    for (; index < arrlenu(module->signatures); index++) {
        const struct signature *other = &module->signatures[index];
        bool is_equal =
            is_same_type(other->result, signature.result) && arrlenu(other->parameters) == count;
        for (size_t i = 0; is_equal && i < count; i++)
            is_equal = is_same_type(other->parameters[i], signature.parameters[i]);
        if (is_equal)
            break;
    }
    if (is_declared || index == arrlenu(module->signatures))
        add_signature(module, signature.result, signature.parameters, count);
    arrfree(signature.parameters);
    return index;
}

static struct type read_type(struct assembler *assembler)
{
    const char *text = read_token(assembler);
    struct type type = parse_type(assembler, text, strlen(text));
    assembler->module->features |= type.lanes ? FEATURE_VECTORS : 0;
    return type;
}

/* Without `hints` it is that of a declaration, whose parameters have no names. */
static uint32_t read_signature(struct assembler *assembler, enum parameter_hint **hints)
{
    struct signature signature = {};
    while (!accept_token(assembler, "->")) {
        arrput(signature.parameters, read_type(assembler));
        if (!hints)
            continue;
        arrput(*hints, accept_token(assembler, "no-alias") ? PARAMETER_NO_ALIAS : 0);
        define_symbol(assembler, read_token(assembler), SYMBOL_VALUE, arrlenu(*hints) - 1);
    }
    signature.result = read_type(assembler);
    return intern_signature(assembler->module, signature, !hints);
}

static struct function_progress declare_function(struct assembler *assembler)
{
    struct module *module = assembler->module;
    assembler->function_name = read_token(assembler);
    define_symbol(assembler, assembler->function_name, SYMBOL_FUNCTION, arrlenu(module->functions));
    enum parameter_hint *hints = nullptr;
    struct function *function = add_function(module, read_signature(assembler, &hints), 0);
    arrfree(function->parameter_hints);
    function->parameter_hints = hints;
    for (int bit;
         (bit = accept_name(assembler, function_flag_names, COUNT_OF(function_flag_names))) >= 0;)
        function->flags |= 1U << bit;
    const char *alignment = accept_attribute(assembler, "align");
    if (alignment)
        function->alignment_log2 = parse_alignment(assembler, alignment);
    return (struct function_progress){.value_count = (uint32_t)arrlenu(hints)};
}

static uint8_t *parse_string(const struct assembler *assembler, const char *text)
{
    uint8_t *bytes = nullptr;
    for (; *text; text += *text == '\\' ? 4 : 1) {
        if (*text == '\\' && (text[1] != 'x' || !isxdigit(text[2]) || !isxdigit(text[3])))
            fail_at_statement(assembler, "expected \\x and two hexadecimal digits, found '%.4s'",
                              text);
        arrput(bytes,
               (uint8_t)(*text == '\\' ? strtoul((char[]){text[2], text[3], 0}, nullptr, 16)
                                       : (uint8_t)*text));
    }
    return bytes;
}

static void declare_variable(struct assembler *assembler, bool is_constant)
{
    define_symbol(assembler, read_token(assembler), SYMBOL_VARIABLE,
                  arrlenu(assembler->module->variables));
    const char *size = accept_attribute(assembler, "size"),
               *alignment = accept_attribute(assembler, "align");
    struct variable variable = {.is_constant = is_constant,
                                .alignment_log2 =
                                    alignment ? parse_alignment(assembler, alignment) : 0};
    if (*peek_token(assembler, 0) == '"')
        variable.bytes = parse_string(assembler, read_token(assembler) + 1);
    variable.size = (uint32_t)(size ? parse_integer(assembler, size) : arrlenu(variable.bytes));
    if (variable.size < arrlenu(variable.bytes))
        fail_at_statement(assembler, "the string has over %u bytes", variable.size);
    arrput(assembler->module->variables, variable);
}

/* Returns a new string. */
static char *read_name_before_colon(struct assembler *assembler)
{
    const char *text = read_token(assembler);
    return format_string("%.*s", (int)strcspn(text, ":"), text);
}

static void declare_local_name(struct assembler *assembler, struct function_progress *progress)
{
    const char *first = peek_token(assembler, 0);
    struct function *function = &arrlast(assembler->module->functions);
    if (has_suffix(first, ":")) {
        char *name = read_name_before_colon(assembler);
        define_symbol(assembler, name, SYMBOL_BLOCK, progress->block_count++);
        free(name);
        expect_token(assembler, "");
    } else if (*first != '%' && strcmp(peek_token(assembler, 1), "=") == 0) {
        define_symbol(assembler, first, SYMBOL_LABEL, function->label_count++);
        function->flags |= FUNCTION_USES_LABELS;
    } else {
        progress->block_count += !progress->block_count; /* The first block needs no name. */
        if (*first == '%')
            define_symbol(assembler, first, SYMBOL_VALUE, progress->value_count++);
    }
}

static void declare_names(struct assembler *assembler, struct function_progress *progress)
{
    if (accept_token(assembler, "function")) {
        *progress = declare_function(assembler);
    } else if (accept_token(assembler, "signature")) {
        const char *name = read_token(assembler);
        define_symbol(assembler, name, SYMBOL_SIGNATURE, read_signature(assembler, nullptr));
    } else if (accept_token(assembler, "variable") || accept_token(assembler, "constant")) {
        assembler->function_name = nullptr;
        declare_variable(assembler, strcmp(assembler->statement->tokens[0], "constant") == 0);
    } else if (assembler->function_name) {
        declare_local_name(assembler, progress);
        return;
    } else if (arrlenu(assembler->module->variables) && accept_token(assembler, "at")) {
        return;
    } else {
        fail_at_statement(assembler, "expected a declaration, found '%s'",
                          peek_token(assembler, 0));
    }
    expect_token(assembler, "");
}

static bool is_block_open(const struct body *body)
{
    return body->instructions && !get_instruction_kind(&arrlast(body->instructions))->terminator;
}

static void assemble_function_statement(struct assembler *assembler)
{
    struct body *body = &assembler->module->functions[assembler->function].body;
    const char *first = peek_token(assembler, 0);
    if (has_suffix(first, ":")) {
        char *name = read_name_before_colon(assembler);
        if (is_block_open(body) || find_symbol(assembler, name, SYMBOL_BLOCK) != body->block_count)
            fail_at_statement(
                assembler, "expected exactly one terminator, at the end of the block before '%s'",
                name);
        free(name);
        return;
    }
    if (strcmp(peek_token(assembler, 1), "=") == 0)
        assembler->position = 2;
    if (assembler->position && *first != '%') {
        arrput(body->labels, find_symbol(assembler, read_token(assembler), SYMBOL_BLOCK));
        expect_token(assembler, "");
    } else {
        assemble_instruction(assembler);
    }
}

static void assemble_statement(struct assembler *assembler, struct variable **variable)
{
    struct module *module = assembler->module;
    if (accept_token(assembler, "function")) {
        assembler->function_name = read_token(assembler);
        assembler->function = find_symbol(assembler, assembler->function_name, SYMBOL_FUNCTION);
    } else if (accept_token(assembler, "variable") || accept_token(assembler, "constant")) {
        assembler->function_name = nullptr;
        *variable =
            &module->variables[find_symbol(assembler, read_token(assembler), SYMBOL_VARIABLE)];
    } else if (accept_token(assembler, "signature")) {
        return;
    } else if (assembler->function_name) {
        assemble_function_statement(assembler);
    } else if (*variable && accept_token(assembler, "at")) {
        char *offset = read_name_before_colon(assembler);
        struct relocation relocation = {(uint32_t)parse_integer(assembler, offset),
                                        read_operand(assembler, SCALAR_PTR)};
        if (relocation.target.kind < OPERAND_VARIABLE)
            fail_at_statement(assembler, "the target of a relocation must be an address");
        arrput((*variable)->relocations, relocation);
        free(offset);
        expect_token(assembler, "");
    }
}

void assemble_module(struct module *module, const char *path, char *text)
{
    struct statement *statements = split_statements(text);
    struct assembler assembler = {.path = path, .module = module};
    struct function_progress progress = {};
    struct variable *variable = nullptr;
    sh_new_strdup(assembler.symbols);
    for (size_t i = 0; i < 2 * arrlenu(statements); i++) {
        assembler.statement = &statements[i % arrlenu(statements)];
        assembler.position = 0;
        if (i < arrlenu(statements))
            declare_names(&assembler, &progress);
        else
            assemble_statement(&assembler, &variable);
    }
    for (size_t i = 0; i < arrlenu(module->functions); i++) {
        const struct function *function = &module->functions[i];
        if (is_block_open(&function->body))
            fail("%s: the last block of function %zu has no terminator", path, i);
        module->features |= (function->flags & FUNCTION_MAY_UNWIND ? FEATURE_UNWINDING : 0)
            | (function->flags & FUNCTION_USES_LABELS ? FEATURE_LABELS : 0);
    }
    for (size_t i = 0; i < arrlenu(statements); i++)
        arrfree(statements[i].tokens);
    arrfree(statements);
    shfree(assembler.symbols);
}
