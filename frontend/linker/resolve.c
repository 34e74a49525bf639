#include "frontend/linker/resolve.h"

#include <fcntl.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <string.h>
#include <unistd.h>

#include "frontend/arguments.h"
#include "frontend/linker/shared_library.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/linked_program.h"
#include "support/base/strings.h"
#include "support/os/temporary.h"

#define EMULATION "elf32lriscv"

/* A temporary file's name is random, but ends with that of what it was made from. */
static void shorten_temporary_name(char *line)
{
    char *name = strstr(line, "/.pexe-");
    if (!name || !matches_any(name, "/.pexe-?????\?-*"))
        return;
    char *start = name;
    while (start > line && start[-1] != ' ')
        start--;
    name += strlen("/.pexe-XXXXXX-");
    memmove(start, name, strlen(name) + 1);
}

static void print_line_of_lld(char *line)
{
    if (has_prefix(line, "ld.lld: ")) {
        line += strlen("ld.lld: ");
        fputs("pexe-ld: ", stderr);
    }
    shorten_temporary_name(line);
    char *native = strstr(line, " is incompatible with " EMULATION);
    if (native)
        *native = 0;
    print_escaped(stderr, line);
    fputs(native ? ": " NATIVE_CODE_MESSAGE "\n" : "\n", stderr);
}

/* Runs the command with one of its streams sent to a file, and returns that text. */
static char *capture_output(const char **command, int stream, int *status)
{
    const char *path = make_temporary_file(".log");
    int saved = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0 || dup2(file, stream) < 0)
        fail_with_errno("cannot write %s", path);
    *status = run_list(command);
    close(file);
    if (saved >= 0) {
        dup2(saved, stream);
        close(saved);
    }
    return (char *)read_file(path, SIZE_MAX).data;
}

static const char **make_lld_command(const struct request *request, const char *const *arguments,
                                     const char *output)
{
    static const char *const product_options[] = {[PRODUCT_PROGRAM] = ("--entry=" ENTRY_NAME),
                                                  [PRODUCT_LIBRARY] = "-shared",
                                                  [PRODUCT_OBJECT] = "-r"};
    const char **command = nullptr;
    append_arguments(&command, LLVM_BINDIR "/ld.lld", "-m", EMULATION, "--lto-emit-llvm",
                     "--lto-O0", "--disable-verify", "--threads=1", "--undefined-version",
                     product_options[request->product], "-o", output, nullptr);
    for (size_t i = 0; i < arrlenu(request->library_directories); i++)
        arrput(command, format_string("-L%s", request->library_directories[i]));
    /* The finalizer calls libc's routines for atomic instructions that are too wide or misaligned.
     */
    if (request->product == PRODUCT_PROGRAM)
        append_arguments(&command, "-u", "__atomic_compare_exchange", "-u", "__atomic_load",
                         nullptr);
    append_list(&command, request->global_options);
    append_list(&command, arguments);
    if (request->product == PRODUCT_PROGRAM)
        arrput(command, get_installed_path(LIBCALLS_OBJECT));
    return command;
}

static void report_bitcode_error(LLVMDiagnosticInfoRef diagnostic, void *name)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        fail("%s: %s", (const char *)name, LLVMGetDiagInfoDescription(diagnostic));
}

LLVMModuleRef parse_module(struct bytes bitcode, const char *name)
{
    LLVMContextRef llvm = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(llvm, report_bitcode_error, (void *)name);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange((const char *)bitcode.data,
                                                                       bitcode.size, name, false);
    LLVMModuleRef module;
    if (LLVMParseBitcodeInContext2(llvm, buffer, &module))
        fail("%s: the bitcode is corrupt", name);
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

const char *write_temporary_input(const char *name, struct bytes content)
{
    char *suffix = format_string("-%.100s", basename(name));
    for (char *separator; (separator = strpbrk(suffix, ",:"));) /* For --exclude-libs. */
        *separator = '_';
    const char *path = make_temporary_file(suffix);
    write_file(path, content);
    free(suffix);
    return path;
}

struct resolved resolve(const struct request *request, const char *const *arguments)
{
    const char *output = make_temporary_file(".bc");
    int status;
    char *messages =
        capture_output(make_lld_command(request, arguments, output), STDERR_FILENO, &status);
    for (char *rest = messages; rest && *rest;)
        print_line_of_lld(strsep(&rest, "\n"));
    free(messages);
    if (status != 0)
        exit(EXIT_BAD_INPUT);

    /* lld writes nothing if it was given no module. */
    struct resolved resolved = {.bitcode = read_file(output, SIZE_MAX)};
    if (!resolved.bitcode.size)
        fail("%s: there is no object to link", request->output);
    resolved.module = parse_module(resolved.bitcode, request->output);
    return resolved;
}

void trace_references(const struct request *request, const char *const *arguments,
                      const char *const *symbols)
{
    const char **command = make_lld_command(request, arguments, make_temporary_file(".bc"));
    arrput(command, "--no-warnings");
    for (size_t i = 0; i < arrlenu(symbols); i++)
        arrput(command, format_string("--trace-symbol=%s", symbols[i]));
    int status;
    char *trace = capture_output(command, STDOUT_FILENO, &status);
    for (char *rest = trace; rest;) {
        char *line = strsep(&rest, "\n");
        if (strstr(line, ": reference to ")) {
            fputs("pexe-ld: note: ", stderr);
            print_line_of_lld(line);
        }
    }
    free(trace);
}
