/* _FORTIFY_SOURCE. Each header in this directory adds, to a function that accesses a buffer, an
 * overload that also receives the buffer's size from the call site. clang prefers that overload for
 * a call, and never takes its address, so (&name)(...) calls libc's function. */
#ifndef __FORTIFY_H
#define __FORTIFY_H

#ifdef __cplusplus
extern "C"
#endif
    void __chk_fail(void) __attribute__((__noreturn__, __nothrow__, __cold__));

#ifdef __cplusplus
#define __fortify_variadic extern "C++" inline
#else
#define __fortify_variadic static __inline__ __attribute__((__overloadable__, __unused__))
#endif
#define __fortify_inline __fortify_variadic __attribute__((__always_inline__, __artificial__))

/* Level 3 adds sizes that are known only at run time. */
#if _FORTIFY_SOURCE > 2
#define __fortify_parameter(type) const __attribute__((__pass_dynamic_object_size__(type)))
#define __fortify_size __builtin_dynamic_object_size
#else
#define __fortify_parameter(type) const __attribute__((__pass_object_size__(type)))
#define __fortify_size __builtin_object_size
#endif

/* A buffer extends to the end of its variable or allocation. From level 2, a string extends only to
 * the end of its struct member. An unknown size is SIZE_MAX. */
#define __fortify_buffer __fortify_parameter(0)
#define __fortify_buffer_size(pointer) __fortify_size(pointer, 0)
#define __fortify_string __fortify_parameter(_FORTIFY_SOURCE > 1)
#define __fortify_string_size(pointer) __fortify_size(pointer, _FORTIFY_SOURCE > 1)

/* Terminates the program unless `count` elements fit in `capacity` bytes. */
#define __fortify_require(count, element_size, capacity)                                           \
    if ((capacity) != __SIZE_MAX__ && (__UINT64_TYPE__)(count) * (element_size) > (capacity))      \
    __chk_fail()

/* Defines the overload of a function that accesses `count` elements at its parameter __p. */
#define __fortify_function(result, name, parameters, arguments, count, element_size, kind)         \
    __fortify_inline result name parameters                                                        \
    {                                                                                              \
        __fortify_require(count, element_size, __fortify_##kind##_size(__p));                      \
        return (&name)arguments;                                                                   \
    }

#if defined _GNU_SOURCE || defined _BSD_SOURCE
#define __FORTIFY_BSD
#endif
#if defined __FORTIFY_BSD || defined _XOPEN_SOURCE
#define __FORTIFY_XOPEN
#endif
#if defined __FORTIFY_XOPEN || defined _POSIX_SOURCE || defined _POSIX_C_SOURCE
#define __FORTIFY_POSIX
#endif

#endif
