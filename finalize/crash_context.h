/* LLVM crashes or aborts on some corrupt input, and a plugin can crash anywhere. Either way the
 * command exits with one message that names the step that was running. */
#pragma once

#include <llvm-c/Core.h>

#include "support/base/diagnostic.h"

/* Sets the prefix of that message, and the exit status. */
PRINTF_LIKE(2) void set_crash_context(enum exit_status status, const char *format, ...);
/* Exits with the message, followed by the first line of `cause`. */
[[noreturn]] void fail_in_crash_context(const char *cause);
/* Calls fail_in_crash_context if LLVM's verifier rejects the module. */
void require_valid_module(LLVMModuleRef module);
/* Creates an LLVM context whose errors and crashes call fail_in_crash_context. */
LLVMContextRef make_guarded_context(void);
