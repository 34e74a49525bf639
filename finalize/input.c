#include "finalize/input.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <string.h>

#include "finalize/crash_context.h"
#include "finalize/resource_limits.h"
#include "support/base/containers.h"
#include "support/base/linked_program.h"
#include "support/base/strings.h"
#include "support/elf/elf_file.h"
#include "support/llvm/metadata.h"
#include "support/os/file.h"

#define INPUT_LIMIT ((size_t)INT32_MAX)

static LLVMMemoryBufferRef make_buffer_view(struct bytes content)
{
    return LLVMCreateMemoryBufferWithMemoryRange((char *)content.data, content.size, "", false);
}

static struct bytes find_bitcode_section(const char *path, struct bytes file)
{
    struct elf_file elf = parse_elf(path, file);
    for (size_t i = 0; i < arrlenu(elf.sections); i++)
        if (matches_any(elf.sections[i].name, UNIT_SECTIONS))
            fail("%s: this is a shared library; give a program that links it", path);
    struct bytes bitcode = get_elf_content(&elf, BITCODE_SECTION);
    if (!bitcode.data)
        fail("%s: this is a native ELF file, not one linked by pexe-cc", path);
    free_elf(&elf);
    return bitcode;
}

static LLVMModuleRef parse_bitcode(LLVMContextRef llvm, const char *path, struct bytes bitcode)
{
    set_crash_context(EXIT_BAD_INPUT, "%s: the bitcode is corrupt", path);
    LLVMMemoryBufferRef buffer = make_buffer_view(bitcode);
    LLVMModuleRef module = nullptr;
    if (LLVMParseBitcodeInContext2(llvm, buffer, &module))
        fail_in_crash_context("LLVM cannot read it");
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

static LLVMModuleRef parse_text(LLVMContextRef llvm, const char *path, struct bytes file)
{
    const char *text = skip_byte_order_mark((const char *)file.data);
    size_t size = file.size - (size_t)(text - (const char *)file.data);
    set_crash_context(EXIT_BAD_INPUT, "%s: not a linked program, LLVM bitcode or LLVM IR", path);
    if (size == 0)
        fail_in_crash_context("the file is empty");
    if (has_prefix(text, "#!"))
        fail_in_crash_context("it is a script; if libtool wrote it, the program is in .libs/");
    if (memchr(text, 0, size))
        fail_in_crash_context("the file is of another kind");

    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(text, size, "line", true);
    LLVMModuleRef module = nullptr;
    char *message = nullptr;
    if (LLVMParseIRInContext2(llvm, buffer, &module, &message))
        fail_in_crash_context(message);
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

LLVMModuleRef read_input(const char *path)
{
    /* Otherwise the reader runs the verifier itself, and prints its findings as they are. */
    static const char *const options[] = {"pexe", "-disable-auto-upgrade-debug-info",
                                          KEEP_DECLARATIONS_OPTION};
    LLVMParseCommandLineOptions(COUNT_OF(options), options, nullptr);

    struct bytes content = read_file(path, INPUT_LIMIT);
    set_default_limits(path, content.size);
    LLVMContextRef llvm = make_guarded_context();
    const char *magic = (const char *)content.data;
    LLVMModuleRef module;
    if (has_prefix(magic, "\177ELF"))
        module = parse_bitcode(llvm, path, find_bitcode_section(path, content));
    else if (has_prefix(magic, "BC\xc0\xde") || has_prefix(magic, "\xde\xc0\x17\x0b"))
        module = parse_bitcode(llvm, path, content);
    else
        module = parse_text(llvm, path, content);
    free(content.data);

    set_crash_context(EXIT_BAD_INPUT, "%s: the module is not valid", path);
    require_valid_module(module);
    if (!*LLVMGetDataLayoutStr(module))
        fail("%s: the module declares no data layout", path);
    LLVMSetModuleIdentifier(module, "", 0);
    return module;
}

void dispose_module(LLVMModuleRef module)
{
    LLVMContextRef llvm = LLVMGetModuleContext(module);
    LLVMDisposeModule(module);
    LLVMContextDispose(llvm);
}
