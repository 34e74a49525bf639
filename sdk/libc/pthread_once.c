/* musl's pthread_once. As in glibc, a routine that throws counts as not yet run. */
#include "pthread_impl.h"

static void run_if_armed(struct __ptcb **armed)
{
    if (*armed)
        _pthread_cleanup_pop(*armed, 1);
}

#undef pthread_cleanup_push
#undef pthread_cleanup_pop
#define pthread_cleanup_push(function, argument)                                                   \
    {                                                                                              \
        struct __ptcb handler, *armed __attribute__((cleanup(run_if_armed))) = &handler;           \
        _pthread_cleanup_push(&handler, function, argument)
#define pthread_cleanup_pop(runs)                                                                  \
    armed = NULL;                                                                                  \
    _pthread_cleanup_pop(&handler, runs);                                                          \
    }
#include <../thread/pthread_once.c>
