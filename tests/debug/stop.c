#include "stop.h"

volatile int sink;

__attribute__((noinline)) void stop(void)
{
    sink = 0;
}

/* Only the finalizer can inline this into another file. */
void add_to(int *total, int amount)
{
    *total += amount;
    stop();
    sink = *total;
}
