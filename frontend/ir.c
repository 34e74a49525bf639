#include "frontend/ir.h"

#include <endian.h>
#include <llvm-c/BitWriter.h>
#include <string.h>

#include "support/base/containers.h"
#include "support/base/linked_program.h"
#include "support/llvm/helpers.h"

enum {
    MAX_MARKER_SIZE = 256,
    /* In LLVM's bitstream: ENTER_SUBBLOCK in 2 bits, an unassigned block number in 8, and the
     * width of the block's codes in 4. Its length in words follows. */
    MARKER_BLOCK_HEADER = 1 | 112 << 2 | 2 << 10,
};

LLVMValueRef *list_globals(LLVMModuleRef module)
{
    LLVMValueRef *globals = nullptr;
    FOR_EACH_FUNCTION (each, module)
        arrput(globals, each);
    FOR_EACH_VARIABLE (each, module)
        arrput(globals, each);
    for (LLVMValueRef each = LLVMGetFirstGlobalAlias(module); each;
         each = LLVMGetNextGlobalAlias(each))
        arrput(globals, each);
    return globals;
}

LLVMValueRef find_symbol(LLVMModuleRef module, const char *name)
{
    LLVMValueRef symbol = LLVMGetNamedFunction(module, name);
    if (!symbol)
        symbol = LLVMGetNamedGlobal(module, name);
    return symbol ? symbol : LLVMGetNamedGlobalAlias(module, name, strlen(name));
}

bool has_attribute(LLVMValueRef function, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return LLVMGetEnumAttributeAtIndex(function, FUNCTION_ATTRIBUTE_INDEX, kind) != nullptr;
}

const char *symbol_name(LLVMValueRef global)
{
    const char *name = get_value_name(global);
    return name + (*name == '\1');
}

char *source_location(LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) && !LLVMIsAFunction(value) && !LLVMIsAGlobalVariable(value))
        return nullptr;
    unsigned line = LLVMGetDebugLocLine(value);
    if (!line)
        return nullptr;
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(value, &length);
    if (LLVMIsAInstruction(value) && LLVMGetDebugLocColumn(value))
        return format_string("%.*s:%u:%u", (int)length, file, line, LLVMGetDebugLocColumn(value));
    return format_string("%.*s:%u", (int)length, file, line);
}

/* Returns the plain bytes of a number or an array of them, or none for any other constant. */
static struct bytes bytes_of(LLVMValueRef constant, uint64_t *number)
{
    struct bytes bytes = {(uint8_t *)number, 0};
    if (LLVMIsAConstantDataArray(constant)) {
        bytes.data = (uint8_t *)LLVMGetRawDataValues(constant, &bytes.size);
    } else if (LLVMIsAConstantFP(constant)) {
        LLVMBool is_inexact;
        double real = LLVMConstRealGetDouble(constant, &is_inexact);
        memcpy(number, &real, sizeof real);
        bytes.size = sizeof real;
    }
    return bytes;
}

static void append_markers(uint8_t **block, LLVMValueRef constant)
{
    /* clang writes an array that ends in many zeros as a struct. */
    while (LLVMIsAConstantStruct(constant))
        constant = LLVMGetOperand(constant, 0);
    uint64_t number;
    struct bytes bytes = bytes_of(constant, &number);
    if (!bytes.size || bytes.size > MAX_MARKER_SIZE)
        return;
    memcpy(arraddnptr(*block, bytes.size), bytes.data, bytes.size);
    arrput(*block, 0);
}

struct bytes with_marker_strings(struct bytes bitcode, LLVMModuleRef module)
{
    uint8_t *block = nullptr;
    FOR_EACH_VARIABLE (each, module)
        if (LLVMGetInitializer(each))
            append_markers(&block, LLVMGetInitializer(each));

    /* The block opens with a zero word, END_BLOCK, for tools that look inside. */
    uint32_t word_count = (uint32_t)(arrlenu(block) / sizeof(uint32_t) + 2);
    const uint32_t header[] = {htole32(MARKER_BLOCK_HEADER), htole32(word_count), 0};
    struct bytes whole = {.size = bitcode.size + (2 + word_count) * sizeof(uint32_t)};
    whole.data = allocate(whole.size, 1);
    uint8_t *end = mempcpy(whole.data, bitcode.data, bitcode.size);
    end = mempcpy(end, header, sizeof header);
    if (block)
        memcpy(end, block, arrlenu(block));
    arrfree(block);
    return whole;
}

/* The finalizer adds the references to these, but by then the link must have extracted them. */
static void declare_stack_protector_symbols(LLVMModuleRef module)
{
    bool is_protected = false;
    FOR_EACH_FUNCTION (each, module)
        is_protected |= has_attribute(each, "ssp") || has_attribute(each, "sspstrong")
            || has_attribute(each, "sspreq");
    LLVMContextRef llvm = LLVMGetModuleContext(module);
    if (is_protected && !find_symbol(module, STACK_GUARD_NAME))
        LLVMAddGlobal(module, LLVMInt32TypeInContext(llvm), STACK_GUARD_NAME);
    if (is_protected && !find_symbol(module, STACK_CHECK_FAILURE_NAME))
        LLVMAddFunction(module, STACK_CHECK_FAILURE_NAME,
                        LLVMFunctionType(LLVMVoidTypeInContext(llvm), nullptr, 0, false));
}

struct bytes write_bitcode(LLVMModuleRef module)
{
    declare_stack_protector_symbols(module);
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
    struct bytes bitcode = {(uint8_t *)LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
    struct bytes whole = with_marker_strings(bitcode, module);
    LLVMDisposeMemoryBuffer(buffer);
    return whole;
}
