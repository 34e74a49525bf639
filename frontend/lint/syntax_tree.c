/* What compiles without a word, yet will not do what it does on a 64-bit CPU. */
#include <string.h>

#include "frontend/lint/lint.h"
#include "support/base/containers.h"
#include "support/base/strings.h"

enum { WIDE_WORD_SIZE = 8 };

static const char intrinsic_headers[] =
    "*intrin.h cpuid.h mm3dnow.h arm_*.h arm64_neon.h altivec.h msa.h riscv_*.h wasm_simd128.h";

static bool is_named(CXCursor cursor, const char *patterns)
{
    char *name = take_text(clang_getCursorSpelling(cursor));
    bool matched = matches_any(name, patterns);
    free(name);
    return matched;
}

static enum CXChildVisitResult collect_child(CXCursor cursor, CXCursor parent, CXClientData list)
{
    (void)parent;
    CXCursor **children = list;
    arrput(*children, cursor);
    return CXChildVisit_Continue;
}

/* A null cursor if there is none. */
static CXCursor child_of(CXCursor cursor, bool last)
{
    CXCursor *children = nullptr;
    clang_visitChildren(cursor, collect_child, &children);
    CXCursor child = children ? children[last ? arrlenu(children) - 1 : 0] : clang_getNullCursor();
    arrfree(children);
    return child;
}

/* libclang shows an implicit conversion as an unexposed expression. */
static bool is_conversion(CXCursor cursor)
{
    return cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_CStyleCastExpr
        || cursor.kind == CXCursor_CXXStaticCastExpr
        || cursor.kind == CXCursor_CXXReinterpretCastExpr;
}

static CXCursor unconverted(CXCursor cursor)
{
    while (is_conversion(cursor) || cursor.kind == CXCursor_ParenExpr)
        cursor = child_of(cursor, true);
    return cursor;
}

static CXType plain_type_of(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

static bool is_word(CXType type)
{
    return type.kind == CXType_Long || type.kind == CXType_ULong || type.kind == CXType_Pointer;
}

static bool is_wide_integer(CXType type)
{
    return type.kind == CXType_LongLong || type.kind == CXType_ULongLong;
}

static bool is_wide(CXType type)
{
    return is_wide_integer(type) || type.kind == CXType_Double;
}

static CXType target_of(CXCursor pointer)
{
    CXType type = plain_type_of(pointer);
    return type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                       : clang_getArrayElementType(type);
}

static bool is_literal_eight(CXCursor cursor)
{
    cursor = unconverted(cursor);
    if (cursor.kind != CXCursor_IntegerLiteral)
        return false;
    CXEvalResult value = clang_Cursor_Evaluate(cursor);
    bool is_eight = value && clang_EvalResult_getAsLongLong(value) == WIDE_WORD_SIZE;
    clang_EvalResult_dispose(value);
    return is_eight;
}

/* Whether an argument is 8 or N * 8, and none was measured with sizeof. */
static bool counts_in_eights(CXCursor call)
{
    bool has_eight = false;
    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        CXCursor left = unconverted(clang_Cursor_getArgument(call, (unsigned)i));
        CXCursor right = left;
        if (clang_getCursorBinaryOperatorKind(left) == CXBinaryOperator_Mul) {
            right = unconverted(child_of(left, true));
            left = unconverted(child_of(left, false));
        }
        if (left.kind == CXCursor_UnaryExpr || right.kind == CXCursor_UnaryExpr)
            return false;
        has_eight |= is_literal_eight(left) || is_literal_eight(right);
    }
    return has_eight;
}

static void check_call(CXCursor call)
{
    if (!is_named(call, "memcpy memmove memset memcmp read write fread fwrite qsort")
        || !counts_in_eights(call))
        return;
    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++)
        if (is_word(target_of(unconverted(clang_Cursor_getArgument(call, (unsigned)i)))))
            report(clang_getCursorLocation(call), CHECK_WORD_SIZE,
                   "this counts 8 bytes for a long or a pointer, which has 4");
}

static void check_conversion(CXCursor conversion)
{
    CXCursor operand = unconverted(conversion);
    CXSourceLocation location = clang_getCursorLocation(conversion);
    CXType to = target_of(conversion);
    CXType from = target_of(operand);
    if (is_word(to) && operand.kind == CXCursor_CallExpr
        && is_named(operand, "*alloc *alloca reallocarray") && counts_in_eights(operand))
        report(location, CHECK_WORD_SIZE,
               "this counts 8 bytes for a long or a pointer, which has 4");
    if (clang_getCursorUnaryOperatorKind(operand) == CXUnaryOperator_AddrOf
        && ((is_word(to) && is_wide(from)) || (is_wide(to) && is_word(from))))
        report(location, CHECK_WORD_SIZE,
               "this mixes a type of 8 bytes with a long or a pointer, which has 4");
    if (plain_type_of(conversion).kind == CXType_LongDouble
        && is_wide_integer(plain_type_of(operand)))
        report(location, CHECK_LONG_DOUBLE,
               "long double is the same as double, and cannot hold every 64-bit integer");
}

/* Comparing a size with 8 is a fair way to choose between two paths, but not to assert. */
static bool is_inside_assertion(CXCursor cursor)
{
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
    CXFile file;
    unsigned offset;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, nullptr, nullptr, &offset);
    const char *text = clang_getFileContents(unit, file, nullptr);
    return text && strncasecmp(text + offset, "assert", strlen("assert")) == 0;
}

static void check_operator(CXCursor cursor)
{
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
    CXSourceLocation location = clang_getCursorLocation(cursor);
    if (plain_type_of(cursor).kind == CXType_LongDouble && kind != CXBinaryOperator_Assign
        && kind != CXBinaryOperator_Comma)
        report(location, CHECK_LONG_DOUBLE,
               "long double is the same as double, so this has only 53 bits of precision");
    if ((kind != CXBinaryOperator_EQ && kind != CXBinaryOperator_GE) || !is_inside_assertion(cursor)
        || unconverted(child_of(cursor, false)).kind != CXCursor_UnaryExpr
        || !is_literal_eight(child_of(cursor, true)))
        return;
    CXEvalResult value = clang_Cursor_Evaluate(cursor);
    if (value && clang_EvalResult_getAsInt(value) == 0)
        report(location, CHECK_WORD_SIZE, "this assertion fails: long and pointers have 4 bytes");
    clang_EvalResult_dispose(value);
}

static enum CXChildVisitResult check_cursor(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)data;
    CXSourceLocation location = clang_getCursorLocation(cursor);
    if (parent.kind == CXCursor_TranslationUnit && clang_Location_isInSystemHeader(location))
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_InclusionDirective && is_named(cursor, intrinsic_headers))
        report(location, CHECK_INTRINSIC, "this header holds the intrinsics of one CPU");
    else if (cursor.kind == CXCursor_DeclRefExpr && is_named(cursor, "dlopen dlmopen"))
        report(location, CHECK_DLOPEN, "dlopen always fails: a pexe holds all of its code");
    else if (cursor.kind == CXCursor_CallExpr)
        check_call(cursor);
    else if (is_conversion(cursor))
        check_conversion(cursor);
    else if (cursor.kind == CXCursor_BinaryOperator
             || cursor.kind == CXCursor_CompoundAssignOperator)
        check_operator(cursor);
    return CXChildVisit_Recurse;
}

void check_syntax_tree(CXTranslationUnit unit)
{
    clang_visitChildren(clang_getTranslationUnitCursor(unit), check_cursor, nullptr);
}
