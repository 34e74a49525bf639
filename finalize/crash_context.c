#include "finalize/crash_context.h"

#include <errno.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/ErrorHandling.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "finalize/resource_limits.h"
#include "support/os/crashes.h"
#include "support/os/temporary.h"

static char crash_prefix[4096];
static enum exit_status crash_status;

void set_crash_context(enum exit_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(crash_prefix, sizeof crash_prefix, format, arguments);
    va_end(arguments);
    crash_status = status;
}

/* It does not allocate or run exit handlers, since the heap may be corrupt. */
[[noreturn]] void fail_in_crash_context(const char *cause)
{
    report_error("%s: %.*s", crash_prefix, (int)strcspn(cause, "\n"), cause);
    remove_temporary_files();
    _exit(crash_status);
}

void require_valid_module(LLVMModuleRef module)
{
    char *message = nullptr;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        fail_in_crash_context(message);
    LLVMDisposeMessage(message);
}

static enum exit_status report_crash(int signal_number)
{
    /* After a failed allocation, LLVM calls abort, and zstd uses the null pointer. */
    if (errno == ENOMEM)
        fail_out_of_memory();
    fail_in_crash_context(sigdescr_np(signal_number));
}

static void handle_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *unused)
{
    (void)unused;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        fail_in_crash_context(LLVMGetDiagInfoDescription(diagnostic));
}

LLVMContextRef make_guarded_context(void)
{
    install_crash_handler(report_crash);
    LLVMInstallFatalErrorHandler(fail_in_crash_context);
    LLVMContextRef llvm = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(llvm, handle_diagnostic, nullptr);
    return llvm;
}
