#include "frontend/driver/clang_flags.h"

#include "frontend/arguments.h"
#include "support/base/containers.h"

/* clang's driver sees a CPU it does not know, so it adds no CPU's defaults, and only the compiler
 * proper hears of riscv32. These features shape the optimiser's costs: like every device, this
 * machine multiplies, counts bits, loads unaligned words and has floating point. */
static const char *const compiler_flags[] = {
    "-triple",
    "riscv32-unknown-linux-musl",
    "-target-abi",
    "ilp32",
    "-target-feature",
    "+m",
    "-target-feature",
    "+a",
    "-target-feature",
    "+d",
    "-target-feature",
    "+zbb",
    "-target-feature",
    "+unaligned-scalar-mem",
    "-mlong-double-64",
    "-fforce-enable-int128",
    "-fexperimental-max-bitint-width=8388608", /* As on x86-64. */
};

/* clang has these two only for a few CPUs. Their buffer has five words, so it points at room for
 * the registers; a variable that a jump bypasses keeps its place until its function ends. */
static const char builtin_setjmp[] =
    "-D__builtin_setjmp(b)=__extension__({int __pexe_setjmp(void*)__asm__(\"__pexe_setjmp\")"
    "__attribute__((__returns_twice__,__nothrow__));int __r;"
    "switch(0){double __s[64];default:__r=__pexe_setjmp(*(void**)(b)=__s);}__r;})";
static const char builtin_longjmp[] =
    "-D__builtin_longjmp(b,v)=__extension__({void __pexe_longjmp(void*,int)"
    "__asm__(\"__pexe_longjmp\")__attribute__((__noreturn__,__nothrow__));"
    "__pexe_longjmp(*(void**)(b),v);})";

static const char *const driver_flags[] = {
    "--no-default-config",
    "-fsigned-char",
    "-fexceptions", /* C too: a C++ exception may pass through it. */
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-pic",
    "-fomit-frame-pointer",
    "-fno-addrsig",
    /* The device does these, for its own CPU. */
    "-fno-vectorize",
    "-fno-slp-vectorize",
    "-fno-unroll-loops",
    "-Wno-pass-failed",
    /* The finalizer inlines larger functions, where it finds that they are called in loops. */
    "-mllvm",
    "-inlinedefault-threshold=50",
    "-D__pexe__=1",
    /* As on riscv32, 8-byte atomics are not always lock-free, but they need no library. */
    "-Wno-atomic-alignment",
    "-Wno-sync-alignment",
    "-D__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8=1",
    builtin_setjmp,
    builtin_longjmp,
    "-U__riscv",
    "-U__riscv_a",
    "-U__riscv_arch_test",
    "-U__riscv_atomic",
    "-U__riscv_cmodel_medlow",
    "-U__riscv_d",
    "-U__riscv_div",
    "-U__riscv_f",
    "-U__riscv_fdiv",
    "-U__riscv_flen",
    "-U__riscv_float_abi_soft",
    "-U__riscv_fsqrt",
    "-U__riscv_i",
    "-U__riscv_m",
    "-U__riscv_misaligned_fast",
    "-U__riscv_mul",
    "-U__riscv_muldiv",
    "-U__riscv_v_intrinsic",
    "-U__riscv_xlen",
    "-U__riscv_zaamo",
    "-U__riscv_zalrsc",
    "-U__riscv_zbb",
    "-U__riscv_zicsr",
    "-U__riscv_zmmul",
};

/* Old C that gcc 12 only warns about. */
static const char *const lenient_flags[] = {
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=return-mismatch",
};

static void add_header_directories(const char ***command, const struct job *job)
{
    arrput(*command, has_option(job, "-nostdinc") ? "-nostdinc" : "-nostdlibinc");
    if (has_option(job, "-nostdinc -nostdlibinc"))
        return;
    if (!has_option(job, "-nostdinc++"))
        append_arguments(command, "-stdlib++-isystem",
                         format_string("%s/include/c++/v1", job->sysroot), nullptr);
    append_arguments(command, "-isystem", format_string("%s/include/first", job->sysroot), nullptr);
    append_arguments(command, "-Xclang", "-internal-externc-isystem", "-Xclang",
                     format_string("%s/include", job->sysroot), nullptr);
}

static void add_implied_flags(const char ***command, const struct job *job)
{
    /* This part of -fsanitize=undefined reads the callee's machine code. */
    if (has_option(job, "-fsanitize=*"))
        arrput(*command, "-fno-sanitize=function");
    /* libc++'s equivalent of libstdc++'s hardening macro. */
    if (has_option(job, "-D_GLIBCXX_ASSERTIONS* -Wp,*-D_GLIBCXX_ASSERTIONS*")
        && !has_option(job, "*-D_LIBCPP_HARDENING_MODE*"))
        arrput(*command, "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_FAST");
    /* clang ignores -fsemantic-interposition unless the code is position-independent. */
    if (has_option(job, "-fsemantic-interposition") && has_option(job, "-fPIC -fpic"))
        append_arguments(command, "-fPIC", "-U__PIC__", "-U__pic__", nullptr);
}

const char **begin_clang_command(const struct job *job)
{
    const char **command = nullptr;
    append_arguments(&command, LLVM_BINDIR "/clang", "--target=" PORTABLE_TRIPLE,
                     job->is_cxx ? "--driver-mode=g++" : "--driver-mode=gcc",
                     "--start-no-unused-arguments", nullptr);
    for (size_t i = 0; i < COUNT_OF(driver_flags); i++)
        arrput(command, driver_flags[i]);
    for (size_t i = 0; i < COUNT_OF(compiler_flags); i++)
        append_arguments(&command, "-Xclang", compiler_flags[i], nullptr);
    if (!job->is_cxx && !has_option(job, "-Werror -pedantic-errors"))
        for (size_t i = 0; i < COUNT_OF(lenient_flags); i++)
            arrput(command, lenient_flags[i]);
    /* There is no library to print a report, so each check's trap has to show its line. */
    if (has_option(job, "-fsanitize=*"))
        append_arguments(&command, "-fsanitize-trap=all", "-fno-sanitize-merge", nullptr);
    arrput(command, "--end-no-unused-arguments");
    append_list(&command, job->compiler_flags);
    arrput(command, "--start-no-unused-arguments");
    add_implied_flags(&command, job);
    add_header_directories(&command, job);
    return command;
}
