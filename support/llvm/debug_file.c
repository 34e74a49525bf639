#include "support/llvm/debug_file.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <string.h>

#include "support/base/compression.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"
#include "support/os/file.h"

#define KIND "pexe debug file "
#define VERSION_AND_KIND KIND "1 "

enum { HEADER_SIZE = sizeof VERSION_AND_KIND + 2 * (size_t)DIGEST_SIZE };

void write_debug_file(const char *path, struct digest module, LLVMModuleRef lists)
{
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(lists);
    struct bytes frame = compress_bytes(
        (struct bytes){(uint8_t *)LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode)},
        COMPRESS_FOR_SIZE);
    struct bytes file = {allocate(HEADER_SIZE + frame.size, 1), HEADER_SIZE + frame.size};
    snprintf((char *)file.data, HEADER_SIZE + 1, VERSION_AND_KIND "%s\n", module.text);
    memcpy(file.data + HEADER_SIZE, frame.data, frame.size);
    write_file(path, file);
    free(file.data);
    free(frame.data);
    LLVMDisposeMemoryBuffer(bitcode);
}

struct debug_file read_debug_file(const char *path)
{
    struct bytes content = read_file(path, SIZE_MAX);
    const char *string = (const char *)content.data;
    if (!has_prefix(string, KIND))
        fail("%s: not a debug file; pexe-finalize --debug-file makes one", path);
    if (!has_prefix(string, VERSION_AND_KIND))
        fail("%s: this debug file is for another version of the tools", path);
    struct debug_file file = {.path = path};
    if (content.size < HEADER_SIZE
        || !decompress_bytes((struct bytes){content.data + HEADER_SIZE, content.size - HEADER_SIZE},
                             &file.bitcode))
        fail("%s: the debug file is corrupt or truncated", path);
    memcpy(file.module.text, string + strlen(VERSION_AND_KIND), sizeof file.module.text - 1);
    free(content.data);
    return file;
}

/* The id may be the start of a digest. */
void require_same_build(const struct debug_file *file, const char *module_id, const char *owner)
{
    if (!has_prefix(file->module.text, module_id))
        fail("%s: this debug file is from another build: it is for module %.16s, and %s is of "
             "module %.16s",
             file->path, file->module.text, owner, module_id);
}

static void report_bitcode_error(LLVMDiagnosticInfoRef diagnostic, void *file)
{
    fail("%s: this LLVM cannot read the debug file: %s", ((const struct debug_file *)file)->path,
         LLVMGetDiagInfoDescription(diagnostic));
}

LLVMModuleRef load_debug_lists(const struct debug_file *file, LLVMContextRef llvm)
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
        (const char *)file->bitcode.data, file->bitcode.size, "", false);
    LLVMModuleRef lists = nullptr;
    LLVMContextSetDiagnosticHandler(llvm, report_bitcode_error, (void *)file);
    LLVMParseBitcodeInContext2(llvm, buffer, &lists);
    LLVMContextSetDiagnosticHandler(llvm, nullptr, nullptr);
    LLVMDisposeMemoryBuffer(buffer);
    return lists;
}
