/* The assembler's state, for its own files. docs/testing.md describes the syntax. */
#pragma once

#include "abi/module.h"
#include "support/base/diagnostic.h"

/* A line, or the part of one between semicolons. */
struct statement {
    uint32_t line;
    char **tokens;
};

enum symbol_kind {
    SYMBOL_SIGNATURE,
    SYMBOL_FUNCTION,
    SYMBOL_VARIABLE,
    SYMBOL_VALUE,
    SYMBOL_BLOCK,
    SYMBOL_LABEL
};

struct symbol {
    char *key;
    struct definition {
        enum symbol_kind kind;
        uint32_t index;
    } value;
};

struct assembler {
    const char *path;
    struct module *module;
    struct symbol *symbols; /* An stb_ds map. A function's own names are FUNCTION.NAME. */
    const struct statement *statement;
    size_t position; /* Of the next token. */
    const char *function_name;
    uint32_t function;
};

/* tokens.c. The tokens point into `text`, which is modified. */
struct statement *split_statements(char *text);
[[noreturn]] PRINTF_LIKE(2) void fail_at_statement(const struct assembler *assembler,
                                                   const char *format, ...);
/* An empty string past the end of the statement. */
const char *peek_token(const struct assembler *assembler, size_t distance);
const char *read_token(struct assembler *assembler);
bool accept_token(struct assembler *assembler, const char *expected);
void expect_token(struct assembler *assembler, const char *expected);
/* Returns VALUE if NAME=VALUE is among the attributes that come next, and else null. */
const char *accept_attribute(struct assembler *assembler, const char *name);
/* Returns the index of the next token among `names`, which may have gaps, or -1. */
int accept_name(struct assembler *assembler, const char *const names[], size_t count);

/* operands.c */
void define_symbol(struct assembler *assembler, const char *name, enum symbol_kind kind,
                   size_t index);
uint32_t find_symbol(struct assembler *assembler, const char *name, enum symbol_kind kind);
/* Of a declared signature or of a function. */
uint32_t find_signature(struct assembler *assembler, const char *name);
uint64_t parse_integer(const struct assembler *assembler, const char *text);
uint8_t parse_alignment(const struct assembler *assembler, const char *text);
struct type parse_type(const struct assembler *assembler, const char *text, size_t length);
struct operand read_operand(struct assembler *assembler, enum scalar scalar);

/* instructions.c. Starts at the mnemonic. */
void assemble_instruction(struct assembler *assembler);

/* declarations.c. Modifies `text`, and ends the command on an error. */
void assemble_module(struct module *module, const char *path, char *text);
