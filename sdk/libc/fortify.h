/* For the functions that clang's __builtin___*_chk call when it cannot prove a call safe. Their
 * `capacity` is the size of the destination, or SIZE_MAX if that is unknown. They are weak, since
 * some programs define their own. */
#pragma once

#include <stddef.h>

_Noreturn void __chk_fail(void);

static inline void require_capacity(size_t size, size_t capacity)
{
    if (size > capacity)
        __chk_fail();
}
