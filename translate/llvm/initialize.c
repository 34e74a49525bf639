#include "translate/llvm/initialize.h"

#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/llvm/debug_file.h"

static const char *const common_options[] = {
    /* Peeling loops, or scheduling again after allocation, gains less than it costs. */
    "-unroll-allow-peeling=false",
    "-disable-post-ra",
    /* Merging one more copy into a register takes time in proportion to those that it has. LLVM's
     * own limits still leave that quadratic in a huge function. */
    "-large-interval-size-threshold=1000",
    "-large-interval-freq-threshold=16",
    /* Otherwise a function may have no code, and so the address of the next. */
    "-trap-unreachable",
    nullptr,
};

/* Without optimization LLVM would use its fast instruction selectors, which miscompile some of our
 * IR. */
static const char *const debugging_options[] = {KEEP_DECLARATIONS_OPTION, "-fast-isel=false",
                                                "-global-isel=false", nullptr};

/* The address map has no variables to track, and nobody steps through it. */
static const char *const address_map_options[] = {
    "-experimental-debug-variable-locations=false",
    "-live-debug-variables=false",
    "-livedebugvalues-input-bb-limit=0",
    "-livedebugvalues-input-dbg-value-limit=0",
    "-use-unknown-locations=Disable",
    "-dwarf-use-key-instructions=false",
    nullptr,
};

static void add_options(const char ***arguments, const char *const *options)
{
    for (; options && *options; options++)
        arrput(*arguments, *options);
}

static void report_llvm_error(const char *reason)
{
    bug("LLVM: %s", reason);
}

/* Without these handlers, a failed allocation in LLVM aborts. LLVM-C has no function for either. */
extern void (*set_new_handler(void (*handler)(void)))(void) __asm__("_ZSt15set_new_handlerPFvvE");
extern void install_bad_alloc_handler(
    void (*handler)(void *, const char *, bool),
    void *context) __asm__("_ZN4llvm31install_bad_alloc_error_handlerEPFvPvPKcbES0_");

static void report_bad_alloc(void *, const char *, bool)
{
    exit_out_of_memory();
}

void initialize_llvm(const struct llvm_target *target, bool is_for_debugging)
{
    set_new_handler(exit_out_of_memory);
    install_bad_alloc_handler(report_bad_alloc, nullptr);
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    LLVMInstallFatalErrorHandler(report_llvm_error);

    const char **arguments = nullptr;
    arrput(arguments, PACKAGE_NAME);
    add_options(&arguments, common_options);
    add_options(&arguments, target->options);
    add_options(&arguments, is_for_debugging ? debugging_options : address_map_options);
    LLVMParseCommandLineOptions((int)arrlen(arguments), arguments, nullptr);
    arrfree(arguments);
}
