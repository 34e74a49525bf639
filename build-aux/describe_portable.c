/* A build tool: reads the kernel's headers with libclang, as riscv32 sees them, and writes the
 * portable system interface as a header that means the same on every target.
 *
 *   PORTABLE_NAME            the value of each integer macro and enumerator
 *   struct portable_NAME     each listed struct, with fixed-width fields and checked offsets
 *   PORTABLE_FIELDS_NAME(X)  the numbers in that struct, padding aside
 *   PORTABLE_ERRORS(X), PORTABLE_SOCKET_OPTIONS(X)  the names in those families
 *
 * Usage: describe_portable OUTPUT INPUT [CLANG OPTION...] */
#include <clang-c/Index.h>
#include <string.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"
#include "support/os/file.h"

#define PROBE_PREFIX "value_of_"

struct family {
    const char *name, *header, *prefix;
};

static const struct family families[] = {
    {"ERRORS", "/asm-generic/errno", "E"},
    {"SOCKET_OPTIONS", "/asm-generic/socket.h", "SO_"},
};

struct macro {
    char *name, *header;
    bool is_literal; /* As opposed to another name for one. */
};

static FILE *output;
static struct macro *macros;

static char *copy_cx_string(CXString string)
{
    const char *contents = clang_getCString(string);
    char *copy = format_string("%s", contents ? contents : "");
    clang_disposeString(string);
    return copy;
}

static char *get_field_name(CXCursor field)
{
    CXCursor type = clang_getTypeDeclaration(clang_getCursorType(field));
    return clang_Cursor_isAnonymousRecordDecl(type)
        ? format_string("%s", "")
        : copy_cx_string(clang_getCursorSpelling(field));
}

static enum CXVisitorResult write_field(CXCursor field, CXClientData unused);

static void write_members(CXType record, const char *tag)
{
    bool is_union = clang_getTypeDeclaration(record).kind == CXCursor_UnionDecl;
    fprintf(output, "%s %s {\n", is_union ? "union" : "struct", tag);
    clang_Type_visitFields(record, write_field, nullptr);
    fputs("}", output);
}

static enum CXVisitorResult write_field(CXCursor field, CXClientData unused)
{
    (void)unused;
    CXType type = clang_getCanonicalType(clang_getCursorType(field));
    if (clang_Cursor_isBitField(field)) {
        fprintf(output, "int : %d;\n", clang_getFieldDeclBitWidth(field));
        return CXVisit_Continue;
    }
    long long length = clang_getArraySize(type);
    if (length >= 0)
        type = clang_getArrayElementType(type);
    if (type.kind == CXType_Record) {
        write_members(type, "");
    } else {
        bool is_signed = type.kind >= CXType_Char_S && type.kind <= CXType_LongLong;
        fprintf(output, "%sint%lld_t", is_signed ? "" : "u", 8 * clang_Type_getSizeOf(type));
    }
    char *name = get_field_name(field);
    fprintf(output, " %s", name);
    if (length >= 0)
        fprintf(output, "[%lld]", length);
    fputs(";\n", output);
    free(name);
    return CXVisit_Continue;
}

static enum CXVisitorResult check_offset(CXCursor field, CXClientData struct_name)
{
    char *name = get_field_name(field);
    if (*name)
        fprintf(output, "static_assert(offsetof(struct %s, %s) == %lld);\n",
                (const char *)struct_name, name, clang_Cursor_getOffsetOfField(field) / 8);
    free(name);
    return CXVisit_Continue;
}

static enum CXVisitorResult list_field(CXCursor field, CXClientData path);

static void list_scalars(CXType type, const char *path)
{
    if (type.kind == CXType_Record) {
        char *prefix = format_string("%s.", path);
        clang_Type_visitFields(type, list_field, prefix);
        free(prefix);
    } else if (type.kind == CXType_ConstantArray) {
        for (long long i = 0; i < clang_getArraySize(type); i++) {
            char *element = format_string("%s[%lld]", path, i);
            list_scalars(clang_getArrayElementType(type), element);
            free(element);
        }
    } else if (type.kind != CXType_Pointer) {
        fprintf(output, " X(%s)", path);
    }
}

static enum CXVisitorResult list_field(CXCursor field, CXClientData prefix)
{
    char *name = get_field_name(field);
    if (*name && *name != '_' && !strstr(name, "pad") && !strstr(name, "spare")) {
        char *path = format_string("%s%s", (const char *)prefix, name);
        list_scalars(clang_getCanonicalType(clang_getCursorType(field)), path);
        free(path);
    }
    free(name);
    return CXVisit_Continue;
}

static void write_struct(CXCursor variable, const char *name)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(variable));
    char *tag = format_string("portable_%s", name), no_prefix[] = "";
    write_members(type, tag);
    fprintf(output, ";\nstatic_assert(sizeof(struct %s) == %lld);\n", tag,
            clang_Type_getSizeOf(type));
    clang_Type_visitFields(type, check_offset, tag);
    fprintf(output, "#define PORTABLE_FIELDS_%s(X)", name);
    clang_Type_visitFields(type, list_field, no_prefix);
    fputs("\n", output);
    free(tag);
}

static void write_constant(const char *name, long long value)
{
    fprintf(output, "#define PORTABLE_%s (%lld%s)\n", name, value, value > INT32_MAX ? "u" : "");
}

static void record_macro(CXCursor cursor, const char *name)
{
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
    CXFile file;
    CXToken *tokens;
    unsigned count;
    clang_getFileLocation(clang_getCursorLocation(cursor), &file, nullptr, nullptr, nullptr);
    clang_tokenize(unit, clang_getCursorExtent(cursor), &tokens, &count);
    bool has_braces = false;
    for (unsigned i = 1; i < count; i++) {
        char *token = copy_cx_string(clang_getTokenSpelling(unit, tokens[i]));
        has_braces |= *token == '{' || *token == '}';
        free(token);
    }
    if (file && count > 1 && !has_braces && !clang_Cursor_isMacroFunctionLike(cursor)) {
        struct macro macro = {format_string("%s", name), copy_cx_string(clang_getFileName(file)),
                              clang_getTokenKind(tokens[1]) == CXToken_Literal};
        arrput(macros, macro);
    }
    clang_disposeTokens(unit, tokens, count);
}

static enum CXChildVisitResult read_declaration(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent, (void)data;
    char *name = copy_cx_string(clang_getCursorSpelling(cursor));
    if (cursor.kind == CXCursor_MacroDefinition)
        record_macro(cursor, name);
    else if (cursor.kind == CXCursor_EnumConstantDecl)
        arrput(macros, ((struct macro){format_string("%s", name), format_string("%s", ""), false}));
    else if (cursor.kind == CXCursor_VarDecl)
        write_struct(cursor, name);
    free(name);
    return cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static enum CXChildVisitResult read_probe(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent, (void)data;
    char *name = copy_cx_string(clang_getCursorSpelling(cursor));
    CXEvalResult result = has_prefix(name, PROBE_PREFIX) ? clang_Cursor_Evaluate(cursor) : nullptr;
    if (result && clang_EvalResult_getKind(result) == CXEval_Int)
        write_constant(name + strlen(PROBE_PREFIX), clang_EvalResult_getAsLongLong(result));
    clang_EvalResult_dispose(result);
    free(name);
    return CXChildVisit_Continue;
}

static CXTranslationUnit parse_source(CXIndex index, const char *path, const char *contents,
                                      int option_count, char **options)
{
    struct CXUnsavedFile file = {path, contents, strlen(contents)};
    CXTranslationUnit unit =
        clang_parseTranslationUnit(index, path, (const char *const *)options, option_count, &file,
                                   1, CXTranslationUnit_DetailedPreprocessingRecord);
    if (!unit)
        fail("%s: libclang cannot read it", path);
    return unit;
}

static void require_no_errors(CXTranslationUnit unit)
{
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            fail("%s",
                 copy_cx_string(
                     clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation)));
        clang_disposeDiagnostic(diagnostic);
    }
}

/* libclang evaluates only declarations, so each name gets one. Those that are not integers do not
 * compile, and are left out. */
static char *append_probes(const char *source)
{
    char *contents;
    size_t size;
    FILE *stream = open_memstream(&contents, &size);
    fputs(source, stream);
    for (struct macro *macro = macros; macro < macros + arrlen(macros); macro++)
        fprintf(stream, "const long long " PROBE_PREFIX "%s = (%s);\n", macro->name, macro->name);
    fclose(stream);
    return contents;
}

static void write_family(const struct family *family)
{
    fprintf(output, "#define PORTABLE_%s(X)", family->name);
    for (struct macro *macro = macros; macro < macros + arrlen(macros); macro++)
        if (macro->is_literal && strstr(macro->header, family->header)
            && has_prefix(macro->name, family->prefix))
            fprintf(output, " X(%s)", macro->name);
    fputs("\n", output);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        fail("usage: describe_portable OUTPUT INPUT [CLANG OPTION...]");
    char *contents, *source = (char *)read_file(argv[2], SIZE_MAX / 2).data;
    size_t size;
    output = open_memstream(&contents, &size);
    fputs("/* Generated by describe_portable. */\n#pragma once\n#include <stdint.h>\n", output);

    CXIndex index = clang_createIndex(0, 0);
    CXTranslationUnit unit = parse_source(index, argv[2], source, argc - 3, argv + 3);
    require_no_errors(unit);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), read_declaration, nullptr);
    clang_disposeTranslationUnit(unit);

    char *probes = append_probes(source);
    unit = parse_source(index, argv[2], probes, argc - 3, argv + 3);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), read_probe, nullptr);
    clang_disposeTranslationUnit(unit);
    clang_disposeIndex(index);

    for (size_t i = 0; i < COUNT_OF(families); i++)
        write_family(&families[i]);
    fclose(output);
    write_output(argv[1], (struct bytes){(uint8_t *)contents, size}, OUTPUT_DATA);
    free(contents);
    free(probes);
    free(source);
    return 0;
}
