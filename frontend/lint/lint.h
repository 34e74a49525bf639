/* pexe-lint parses each source as pexe-cc would, and looks at it in three ways. */
#pragma once

#include <clang-c/Index.h>

enum check {
    CHECK_ASSEMBLY,
    CHECK_INTRINSIC,
    CHECK_CPU_CONDITION,
    CHECK_CPU_OPTION,
    CHECK_WORD_SIZE,
    CHECK_DLOPEN,
    CHECK_LONG_DOUBLE,
    CHECK_COMPILES,
};

/* Each check reports a line once, however many sources include it, and never a system header. */
void report(CXSourceLocation location, enum check check, const char *message);
void report_in_file(const char *path, unsigned line, unsigned column, enum check check,
                    const char *message);
size_t count_findings(void);

/* Disposes of the string. The copy is to be freed. */
char *take_text(CXString string);

/* Appends the flags that make clang raise what check_diagnostics reads. */
void request_diagnostics(const char ***command);
void check_diagnostics(CXTranslationUnit unit);
void check_syntax_tree(CXTranslationUnit unit);
void check_conditionals(CXTranslationUnit unit);
