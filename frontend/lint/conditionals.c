/* Finds each #if that chooses by CPU and leaves the portable machine with nothing. Many have no
 * #else and need none, since they only add a fast path, so there must be a sign of something lost.
 */
#include <string.h>

#include "frontend/lint/lint.h"
#include "support/base/containers.h"
#include "support/base/strings.h"

static const char architecture_macros[] =
    "__x86_64* __amd64* __i[3-6]86* i386 _M_* __aarch64__ __arm64* __arm__ __thumb* __mips* "
    "__powerpc* __ppc* __PPC* __riscv __s390* __sparc* __loongarch* __alpha* __ia64* __m68k__";
static const char extension_macros[] =
    "__MMX__ __SSE* __SSSE3__ __AVX* __BMI* __ARM_* __ALTIVEC__ __VSX__ __riscv_*";

struct word {
    char *text;
    CXSourceLocation location;
    unsigned offset;
    bool starts_line;
};

/* One #if with its #elif and #else, as far as it has been read. */
struct chain {
    size_t first_word;
    unsigned branch_count;
    bool is_reached; /* It is not inside a skipped branch. */
    bool has_taken_a_branch, meets_error;
    bool tests_architecture, tests_extension;
    bool holds_return;
    const char *first_code; /* null if it holds only directives. */
};

struct scanner {
    CXTranslationUnit unit;
    char **errors;
    struct word *words;
    bool *is_skipped; /* For each byte of the file. */
    struct chain *chains;
};

/* Whether the gap between two tokens holds a line break that no backslash hides. */
static bool breaks_line(const char *text, unsigned from, unsigned to)
{
    bool is_continued = false;
    for (unsigned at = from; at < to; at++) {
        if (text[at] == '\n' && !is_continued)
            return true;
        is_continued = text[at] == '\\' || (is_continued && text[at] == '\r');
    }
    return false;
}

static unsigned offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getFileLocation(location, nullptr, nullptr, nullptr, &offset);
    return offset;
}

static struct word *read_words(CXTranslationUnit unit, CXFile file, const char *text, size_t size)
{
    CXSourceRange whole = clang_getRange(clang_getLocationForOffset(unit, file, 0),
                                         clang_getLocationForOffset(unit, file, (unsigned)size));
    CXToken *tokens;
    unsigned count;
    clang_tokenize(unit, whole, &tokens, &count);
    struct word *words = nullptr;
    unsigned end = 0;
    bool starts_line = true;
    for (unsigned i = 0; i < count; i++) {
        CXSourceRange extent = clang_getTokenExtent(unit, tokens[i]);
        CXSourceLocation start = clang_getRangeStart(extent);
        starts_line |= breaks_line(text, end, offset_of(start));
        end = offset_of(clang_getRangeEnd(extent));
        if (clang_getTokenKind(tokens[i]) == CXToken_Comment)
            continue;
        char *spelling = take_text(clang_getTokenSpelling(unit, tokens[i]));
        arrput(words, ((struct word){spelling, start, offset_of(start), starts_line}));
        starts_line = false;
    }
    clang_disposeTokens(unit, tokens, count);
    return words;
}

/* A skipped range runs from the directive that starts it into the one that ends it. Without its
 * first byte, a directive's # is inside one just if the text before it was skipped. */
static bool *find_skipped(CXTranslationUnit unit, CXFile file, size_t size)
{
    bool *is_skipped = allocate(size + 1, sizeof *is_skipped);
    CXSourceRangeList *list = clang_getSkippedRanges(unit, file);
    for (unsigned i = 0; i < list->count; i++)
        for (unsigned at = offset_of(clang_getRangeStart(list->ranges[i])) + 1;
             at < offset_of(clang_getRangeEnd(list->ranges[i])) && at < size; at++)
            is_skipped[at] = true;
    clang_disposeSourceRangeList(list);
    return is_skipped;
}

/* Whether clang missed a name that these words spell. */
static bool supplies_missing_name(const struct scanner *scanner, size_t first, size_t end)
{
    bool supplies = false;
    for (size_t i = first; i < end && scanner->errors && !supplies; i++) {
        char *quoted = format_string("'%s'", scanner->words[i].text);
        for (size_t j = 0; j < arrlenu(scanner->errors); j++)
            supplies |= strstr(scanner->errors[j], quoted) != nullptr;
        free(quoted);
    }
    return supplies;
}

/* `end` is the first word after the #endif. */
static bool lacks_fallback(const struct scanner *scanner, const struct chain *chain, size_t end)
{
    if (!chain->is_reached || !(chain->tests_architecture || chain->tests_extension))
        return false;
    if (chain->has_taken_a_branch)
        return chain->meets_error;
    if (supplies_missing_name(scanner, chain->first_word, end))
        return true;
    if (!chain->first_code)
        return false;
    bool ends_block = end < arrlenu(scanner->words) && strcmp(scanner->words[end].text, "}") == 0;
    CXCursor around = clang_getCursor(scanner->unit, scanner->words[chain->first_word].location);
    bool defines_for_others =
        clang_isInvalid(around.kind) && !matches_any(chain->first_code, "static typedef extern");
    return (ends_block && chain->holds_return)
        || (chain->tests_architecture && (chain->branch_count > 1 || defines_for_others));
}

/* The directive's words run from its # up to `end`. */
static void read_directive(struct scanner *scanner, size_t first, size_t end)
{
    const struct word *words = scanner->words;
    const char *name = words[first + 1].text;
    bool follows_skipped_text = scanner->is_skipped[words[first].offset];
    if (matches_any(name, "if ifdef ifndef"))
        arrput(scanner->chains,
               ((struct chain){.first_word = first, .is_reached = !follows_skipped_text}));
    if (!arrlenu(scanner->chains))
        return;
    struct chain *chain = &arrlast(scanner->chains);
    if (matches_any(name, "elif* else endif"))
        chain->has_taken_a_branch |= !follows_skipped_text;
    if (strcmp(name, "error") == 0)
        chain->meets_error |= !follows_skipped_text;
    if (matches_any(name, "if* elif*")) {
        chain->branch_count++;
        for (size_t i = first + 2; i < end; i++) {
            chain->tests_architecture |= matches_any(words[i].text, architecture_macros);
            chain->tests_extension |= matches_any(words[i].text, extension_macros);
        }
    }
    if (strcmp(name, "endif") != 0)
        return;
    if (lacks_fallback(scanner, chain, end))
        report(words[chain->first_word].location, CHECK_CPU_CONDITION,
               "this chooses by CPU and has no portable fallback");
    (void)arrpop(scanner->chains);
}

static void read_code(struct chain *chain, const struct word *words, size_t count)
{
    if (!chain->first_code)
        chain->first_code = words[0].text;
    for (size_t i = 0; i < count; i++)
        chain->holds_return |= strcmp(words[i].text, "return") == 0;
}

static void check_file(CXFile file, CXSourceLocation *includers, unsigned depth, CXClientData data)
{
    (void)includers, (void)depth;
    struct scanner *scanner = data;
    size_t size;
    const char *text = clang_getFileContents(scanner->unit, file, &size);
    if (!text
        || clang_Location_isInSystemHeader(clang_getLocationForOffset(scanner->unit, file, 0)))
        return;
    struct word *words = scanner->words = read_words(scanner->unit, file, text, size);
    scanner->is_skipped = find_skipped(scanner->unit, file, size);
    for (size_t first = 0, end = 1; first < arrlenu(words); first = end++) {
        while (end < arrlenu(words) && !words[end].starts_line)
            end++;
        if (strcmp(words[first].text, "#") == 0 && end > first + 1)
            read_directive(scanner, first, end);
        else if (arrlenu(scanner->chains))
            read_code(&arrlast(scanner->chains), words + first, end - first);
    }
    for (size_t i = 0; i < arrlenu(words); i++)
        free(words[i].text);
    arrfree(scanner->words);
    arrfree(scanner->chains);
    free(scanner->is_skipped);
}

void check_conditionals(CXTranslationUnit unit)
{
    struct scanner scanner = {.unit = unit};
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(unit);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
        char *message = take_text(clang_getDiagnosticSpelling(diagnostic));
        if (matches_any(message, "*undeclared* unknown?type*") && !strstr(message, "__builtin_")
            && !clang_Location_isInSystemHeader(clang_getDiagnosticLocation(diagnostic)))
            arrput(scanner.errors, message);
        else
            free(message);
    }
    clang_getInclusions(unit, check_file, &scanner);
    for (size_t i = 0; i < arrlenu(scanner.errors); i++)
        free(scanner.errors[i]);
    arrfree(scanner.errors);
}
