/* What clang notices by itself when it compiles for the portable machine. */
#include <fnmatch.h>
#include <string.h>

#include "frontend/arguments.h"
#include "frontend/lint/lint.h"
#include "support/base/assembly_text.h"
#include "support/base/containers.h"

#define NARROW_WORDS "long and pointers have 4 bytes"
#define NARROW_LONG_DOUBLE "long double is the same as double"

/* The first rule that matches decides. An error that matches none is shown as it is. */
static const struct rule {
    const char *warning; /* null for an error. */
    const char *pattern; /* For clang's message. */
    enum check check;
    const char *cause;
} rules[] = {
    {nullptr, "@(*inline assembly*|* in asm|*register name*)", CHECK_ASSEMBLY, nullptr},
    {nullptr, "*'@(_mm*|__m[0-9]*|__rdtsc*|__builtin_@(ia32|arm|aarch64|neon|mips|riscv|cpu)_*)'*",
     CHECK_INTRINSIC, "it belongs to one CPU"},
    {nullptr, "*@(__float128|__float80|_Float128|_Float64x|sizeof?long double|LDBL_)*",
     CHECK_LONG_DOUBLE, NARROW_LONG_DOUBLE},
    {nullptr, "static assertion*sizeof\\(*@(long|\\*|size_t|ptr_t)\\)*", CHECK_WORD_SIZE,
     NARROW_WORDS},
    {nullptr, "width of bit-field*32 bits*", CHECK_WORD_SIZE, NARROW_WORDS},
    {"-Wshift-count-overflow", "*", CHECK_WORD_SIZE, NARROW_WORDS},
    {"-Wconstant-conversion", "* to '@(long|unsigned long|*size_t|*intptr_t)'*", CHECK_WORD_SIZE,
     NARROW_WORDS},
    {"-Wshorten-64-to-32", "* to '@(long|unsigned long)'*", CHECK_WORD_SIZE, NARROW_WORDS},
    {"-Wtautological-constant-out-of-range-compare",
     "*type '@(long|unsigned long|*size_t|*intptr_t)'*", CHECK_WORD_SIZE, NARROW_WORDS},
    {"-Wformat", "*type '?(unsigned )long?( \\*)'*long long*", CHECK_WORD_SIZE, NARROW_WORDS},
    {"-Wincompatible-pointer-types",
     "@(*'?(unsigned )long \\*'*long long \\**|*long long \\**'?(unsigned )long \\*'*)",
     CHECK_WORD_SIZE, NARROW_WORDS},
    {"-Wliteral-range", "*'long double'*", CHECK_LONG_DOUBLE, NARROW_LONG_DOUBLE},
};

void request_diagnostics(const char ***command)
{
    append_arguments(command, "-fno-gnu-inline-asm", "-ferror-limit=0", "-Wno-everything",
                     "-Werror=implicit-function-declaration", nullptr);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        append_arguments(command, rules[i].warning, nullptr);
}

static const struct rule *find_rule(const char *warning, bool is_error, const char *message)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if ((rules[i].warning ? strcmp(rules[i].warning, warning) == 0 : is_error)
            && fnmatch(rules[i].pattern, message, FNM_EXTMATCH) == 0)
            return &rules[i];
    return nullptr;
}

/* clang objects to any text in an asm statement, but the compiler takes comments. */
static bool has_only_comments(CXTranslationUnit unit, CXSourceLocation statement)
{
    CXFile file;
    unsigned offset;
    size_t size;
    clang_getSpellingLocation(statement, &file, nullptr, nullptr, &offset);
    const char *source = file ? clang_getFileContents(unit, file, &size) : nullptr;
    const char *at = source ? memchr(source + offset, '(', size - offset) : nullptr;
    if (!at)
        return false;
    char *text = nullptr;
    for (at++; *(at += strspn(at, " \t\r\n\\")) == '"'; at += *at == '"') {
        for (at++; *at && *at != '"'; at++) {
            bool is_escape = *at == '\\' && at[1];
            at += is_escape;
            arrput(text, (char)(!is_escape ? *at : *at == 'n' ? '\n' : *at == 't' ? '\t' : '?'));
        }
    }
    bool is_empty = text && (*at == ':' || *at == ')') && is_empty_assembly(text, arrlenu(text));
    arrfree(text);
    return is_empty;
}

static void check_diagnostic(CXTranslationUnit unit, CXDiagnostic diagnostic)
{
    char *message = take_text(clang_getDiagnosticSpelling(diagnostic));
    char *warning = take_text(clang_getDiagnosticOption(diagnostic, nullptr));
    bool is_error = clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
    CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
    const struct rule *rule = find_rule(warning, is_error, message);
    if (strstr(message, "inline assembly is disabled") && has_only_comments(unit, location)) {
        /* Portable after all. */
    } else if (rule) {
        char *text = rule->cause ? format_string("%s: %s", message, rule->cause)
                                 : format_string("inline assembly is not portable");
        report(location, rule->check, text);
        free(text);
    } else if (is_error) {
        report(location, CHECK_COMPILES, message);
    }
    free(warning);
    free(message);
}

void check_diagnostics(CXTranslationUnit unit)
{
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(unit);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); i++)
        check_diagnostic(unit, clang_getDiagnosticInSet(diagnostics, i));
}
