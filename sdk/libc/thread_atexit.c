/* Destructors of C++ thread_local variables. */
#include <stdlib.h>

#include "start.h"

struct destructor {
    void (*function)(void *);
    void *object;
    struct destructor *older;
};

static _Thread_local struct destructor *newest;

/* A destructor may register more. */
void __destroy_thread_locals(void)
{
    while (newest) {
        struct destructor destructor = *newest;
        __libc_free(newest);
        newest = destructor.older;
        destructor.function(destructor.object);
    }
}

int __cxa_thread_atexit(void (*function)(void *), void *object, void *module)
{
    struct destructor *destructor = __libc_malloc(sizeof *destructor);
    if (!destructor)
        abort(); /* The compiler ignores the result, and the object would never be destroyed. */
    *destructor = (struct destructor){function, object, newest};
    newest = destructor;
    return 0;
}
