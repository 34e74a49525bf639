#pragma once

#include <features.h>

#include "lock.h"

/* fork passes a `stage` of -1 beforehand, then 0 in the parent and 1 in the child. */
static inline void handle_lock_at_fork(volatile int *lock, int stage)
{
    if (stage < 0)
        __lock(lock);
    else if (stage == 0)
        __unlock(lock);
    else
        *lock = 0;
}
