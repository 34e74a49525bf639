/* musl's internal locks and those of streams, which a program without threads does not carry. */
#include "has_threads.h"
#include "lock.h"
#include "stdio_impl.h"

static void take_lock(volatile int *lock), release_lock(volatile int *lock);
static int take_stream(FILE *stream);

#define __lock take_lock
#define __unlock release_lock
#define __lockfile take_stream
#include <../stdio/__lockfile.c>
#include <../thread/__lock.c>
#undef __lock
#undef __unlock
#undef __lockfile

void __lock(volatile int *lock)
{
    if (HAS_THREADS)
        take_lock(lock);
}

void __unlock(volatile int *lock)
{
    if (HAS_THREADS)
        release_lock(lock);
}

/* Returns whether the stream must be unlocked. */
int __lockfile(FILE *stream)
{
    return HAS_THREADS ? take_stream(stream) : 0;
}
