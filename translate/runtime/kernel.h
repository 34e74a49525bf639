/* How the runtime calls the kernel, and the signatures of the functions that programs call.
 *
 * A program's arguments arrive as 32-bit words. An address is below 4 GiB, so the word is the
 * native pointer too. Every target is little-endian, which lets a native long be read as a word. */
#pragma once

#include <stdint.h>

#include "linux_headers.h"
#include "portable.h"

#define INLINE static inline __attribute__((always_inline))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define IS_64_BIT (__SIZEOF_POINTER__ == 8)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef uint32_t word;

/* The target's header defines enter_kernel, which returns a native -errno on failure. Given a
 * cancellation flag, it returns -EINTR at once if the flag is set. */
#include TARGET_HEADER

/* Calls added after Linux 5.1 have one number everywhere, except for a target's fixed offset. */
#ifndef __NR_fchmodat2
#define __NR_fchmodat2 (__NR_faccessat2 + 13)
#endif

#define PAD_ARGUMENTS(cancel, number, a, b, c, d, e, f, g, ...)                                    \
    enter_kernel(cancel, number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f), \
                 (long)(g))
#define ENTER_KERNEL(...) PAD_ARGUMENTS(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0)

/* These return the result, or a portable -errno. */
#define KERNEL(...) to_portable_result(ENTER_KERNEL(0, __VA_ARGS__))
#define KERNEL_OR_CANCEL(...) to_portable_result(ENTER_KERNEL(__VA_ARGS__))

/* A 64-bit argument takes one register or two. WIDE_AFTER_ODD follows an odd number of words:
 * the 32-bit targets start a pair in an even register. */
#if IS_64_BIT
#define BY_WIDTH(on_64_bit, on_32_bit) on_64_bit
#define WIDE(low, high) ((uint64_t)(high) << 32 | (low))
#define WIDE_AFTER_ODD(low, high) WIDE(low, high)
#else
#define BY_WIDTH(on_64_bit, on_32_bit) on_32_bit
#define WIDE(low, high) low, high
#define WIDE_AFTER_ODD(low, high) 0, low, high
#endif

#define WORDS_0
#define WORDS_1 word a
#define WORDS_2 WORDS_1, word b
#define WORDS_3 WORDS_2, word c
#define WORDS_4 WORDS_3, word d
#define WORDS_5 WORDS_4, word e
#define WORDS_6 WORDS_5, word f
#define PASS_WORDS_0
#define PASS_WORDS_1 a
#define PASS_WORDS_2 a, b
#define PASS_WORDS_3 a, b, c
#define PASS_WORDS_4 a, b, c, d
#define PASS_WORDS_5 a, b, c, d, e
#define PASS_WORDS_6 a, b, c, d, e, f

#define FIRST_OF_SYSCALL_NOT_CANCELLABLE
#define FIRST_OF_SYSCALL_CANCELLABLE word cancel,
#define SYSCALL(number, name, count, kind) int32_t pexe_sys_##name(FIRST_OF_##kind WORDS_##count);
#include "abi/syscalls.def"
#undef SYSCALL

INLINE void *to_pointer(word address)
{
    return (void *)(uintptr_t)address;
}

INLINE word to_address(const void *object)
{
    return (word)(uintptr_t)object;
}

INLINE bool is_error(long result)
{
    return (unsigned long)result > -4096UL;
}

INLINE size_t round_up(size_t size, size_t power_of_two)
{
    return (size + power_of_two - 1) & -power_of_two;
}

#define OR_DIFFERS(name) || PORTABLE_##name != (name)
enum { ERRORS_DIFFER = false PORTABLE_ERRORS(OR_DIFFERS) };

int to_portable_error(int error);
int to_native_error(int error);

INLINE long to_portable_result(long result)
{
    return ERRORS_DIFFER && is_error(result) ? -to_portable_error((int)-result) : result;
}

#define copy_bytes(to, from, size) __builtin_memcpy(to, from, (word)(size))

/* Copies the numbers in a struct between its portable and native forms, in either direction. */
#define COPY_FIELD(field) copy_to->field = (typeof(copy_to->field))copy_from->field;
#define COPY_LISTED_FIELDS(LIST, to, from)                                                         \
    do {                                                                                           \
        auto copy_to = (to);                                                                       \
        auto copy_from = (from);                                                                   \
        LIST(COPY_FIELD)                                                                           \
    } while (0)
#define COPY_FIELDS(name, to, from) COPY_LISTED_FIELDS(PORTABLE_FIELDS_##name, to, from)
