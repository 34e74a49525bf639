AC_INIT([pexe], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl glibc's start files for MIPS ask for this, and lld rejects them without it.
AS_CASE([$host_cpu], [mips*], [LDFLAGS="-Wl,-z,execstack $LDFLAGS"])

is_compiler_supported() {
  printf '%s\n' '#if __clang_major__ < 22 && __GNUC__ < 16' '#error' '#endif' |
    $CC -E - >/dev/null 2>&AS_MESSAGE_LOG_FD
}
AS_IF([test -z "$CC" && test "$cross_compiling" != no], [CC="clang-22 --target=$host_alias"])
AS_IF([test -z "$CC"], [for CC in gcc-16 gcc clang-22; do is_compiler_supported && break; done])
AC_PROG_CC
AS_IF([! is_compiler_supported],
  [AC_MSG_ERROR([CC=$CC is too old: the tools are C23, and need GCC 16 or clang 22])])
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_SYS_LARGEFILE

AS_CASE([$host_cpu], [arm*], [host_target=armv7], [host_target=$host_cpu])
AC_DEFINE_UNQUOTED([HOST_TARGET], ["$host_target"], [The target that the tools run on.])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat compiler warnings in the tools as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

PKG_CHECK_MODULES([ABI], [libzstd libarchive libsodium])
PKG_CHECK_MODULES([JSON], [jansson])
AC_CHECK_HEADER([stb/stb_ds.h], [], [AC_MSG_ERROR([stb_ds.h is missing; install libstb-dev])])

dnl PEXE_SOURCE_DIRECTORY(name, VARIABLE, a file that the directory must contain)
AC_DEFUN([PEXE_SOURCE_DIRECTORY], [
  AC_ARG_WITH([$1-source],
    [AS_HELP_STRING([--with-$1-source=DIR], [unpacked source of $1 @<:@sources/$1@:>@])],
    [$2=$withval], [$2=$srcdir/sources/$1])
  AS_IF([test -f "$$2/$3"], [$2=$(cd "$$2" && pwd)],
    [AC_MSG_ERROR([no $1 source in $$2; run ./bootstrap sources or give --with-$1-source])])
  AC_SUBST([$2])])

dnl A cross build cannot run the device's llvm-config. To the compiler, = stands for its sysroot.
AC_DEFUN([PEXE_DEVICE_PARTS], [
  AC_ARG_WITH([device-llvm],
    [AS_HELP_STRING([--with-device-llvm=DIR],
      [with --enable-device-only: where the device has LLVM and lld @<:@/usr/lib/llvm-22@:>@])],
    [device_llvm=$withval], [device_llvm=/usr/lib/llvm-22])
  AC_ARG_WITH([device-runtime],
    [AS_HELP_STRING([--with-device-runtime=DIR],
      [with --enable-device-only: the runtimes of a full build @<:@build/lib/pexe/runtime@:>@])],
    [DEVICE_RUNTIME=$withval], [DEVICE_RUNTIME=$srcdir/build/lib/pexe/runtime])
  AS_IF([test -f "$DEVICE_RUNTIME/$host_target.a"], [DEVICE_RUNTIME=$(cd "$DEVICE_RUNTIME" && pwd)],
    [AC_MSG_ERROR([no $host_target.a in $DEVICE_RUNTIME; give that of a full build with --with-device-runtime])])
  AC_SUBST([DEVICE_RUNTIME])
  AC_SUBST([DEVICE_TARGET], [$host_target])
  AC_DEFINE_UNQUOTED([ONLY_TARGET], [target_$host_target], [The one target of a device's build.])

  in_sysroot=
  AS_CASE([$CC], [*--sysroot*], [in_sysroot==])
  LLVM_BINDIR=$device_llvm/bin
  LLVM_CPPFLAGS="-isystem $in_sysroot$device_llvm/include"
  LLVM_LDFLAGS=-L$in_sysroot$device_llvm/lib
  LLVM_LIBS="$LLVM_LDFLAGS -lLLVM"
  AC_CHECK_LIB([LLVM], [LLVMRunPasses], [:],
    [AC_MSG_ERROR([no libLLVM for $host in $device_llvm; give --with-device-llvm])],
    [$LLVM_LDFLAGS])])

AC_DEFUN([PEXE_ALL_PARTS], [
  AC_ARG_VAR([LLVM_CONFIG], [llvm-config of the LLVM to build with])
  AC_PATH_PROGS([LLVM_CONFIG], [llvm-config-22 llvm-config])
  AS_IF([test -z "$LLVM_CONFIG"], [AC_MSG_ERROR([llvm-config is missing; install llvm-22-dev])])
  LLVM_BINDIR=$($LLVM_CONFIG --bindir)
  LLVM_CPPFLAGS="-isystem $($LLVM_CONFIG --includedir)"
  LLVM_LDFLAGS=-L$($LLVM_CONFIG --libdir)
  LLVM_LIBS="$LLVM_LDFLAGS $($LLVM_CONFIG --libs)"

  PEXE_SOURCE_DIRECTORY([musl], [MUSL_SOURCE], [src/internal/libc.h])
  PEXE_SOURCE_DIRECTORY([llvm], [LLVM_SOURCE], [compiler-rt/lib/builtins/int_lib.h])

  AC_ARG_WITH([linux-headers],
    [AS_HELP_STRING([--with-linux-headers=DIR],
      [Linux's headers for RISC-V @<:@/usr/riscv64-linux-gnu/include@:>@])],
    [LINUX_HEADERS=$withval], [LINUX_HEADERS=/usr/riscv64-linux-gnu/include])
  AS_IF([test ! -d "$LINUX_HEADERS/asm-generic"],
    [AC_MSG_ERROR([no Linux headers in $LINUX_HEADERS; install linux-libc-dev-riscv64-cross])])
  AC_SUBST([LINUX_HEADERS])

  AC_ARG_WITH([cross-headers],
    [AS_HELP_STRING([--with-cross-headers=DIR],
      [contains Linux's headers for each target, in TRIPLET/include @<:@/usr@:>@])],
    [CROSS_HEADERS=$withval], [CROSS_HEADERS=/usr])
  for system in x86_64-linux-gnu aarch64-linux-gnu arm-linux-gnueabihf mipsel-linux-gnu; do
    AS_IF([test ! -f "$CROSS_HEADERS/$system/include/asm/unistd.h"],
      [AC_MSG_ERROR([no Linux headers in $CROSS_HEADERS/$system; install linux-libc-dev-*-cross])])
  done
  AC_SUBST([CROSS_HEADERS])

  AC_PATH_PROG([HELP2MAN], [help2man])
  AS_IF([test -z "$HELP2MAN"], [AC_MSG_ERROR([help2man is missing; install help2man])])

  dnl Only the tests and benchmarks need it, and they may install it later.
  AC_PATH_PROGS([TCLSH], [tclsh8.6 tclsh], [tclsh])])

AC_ARG_ENABLE([device-only],
  [AS_HELP_STRING([--enable-device-only],
    [build only pexe-translate, pexe-run, pexe-inspect and pexe-symbolize, for the host's own target])])
AM_CONDITIONAL([DEVICE_ONLY], [test "$enable_device_only" = yes])
AS_IF([test "$enable_device_only" = yes], [PEXE_DEVICE_PARTS], [PEXE_ALL_PARTS])
AC_SUBST([LLVM_BINDIR])
AC_SUBST([LLVM_CPPFLAGS])
AC_SUBST([LLVM_LDFLAGS])
AC_SUBST([LLVM_LIBS])
AC_DEFINE_UNQUOTED([LLVM_BINDIR], ["$LLVM_BINDIR"], [The directory that contains clang and ld.lld.])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
