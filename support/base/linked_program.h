/* The interface between the frontend and the finalizer; see docs/architecture.md. */
#pragma once

#define PORTABLE_LAYOUT "e-m:e-p:32:32-i64:64-n32-S128"
#define PORTABLE_TRIPLE "le32-unknown-linux-musl"
#define ENTRY_NAME "_start"
#define STACK_GUARD_NAME "__stack_chk_guard"
#define STACK_CHECK_FAILURE_NAME "__stack_chk_fail"
#define BITCODE_SECTION ".pexe.bitcode"

/* A shared library has one bitcode section per translation unit instead. */
#define C_UNIT_PREFIX ".pexe.c."
#define CXX_UNIT_PREFIX ".pexe.c++."
#define UNIT_SECTIONS C_UNIT_PREFIX "* " CXX_UNIT_PREFIX "*"

/* A shared library's constructors and destructors have this priority or a higher one. They are
 * ordered after the priorities that the implementation reserves, and before the program's. */
#define FIRST_LIBRARY_PRIORITY 0x40000000
