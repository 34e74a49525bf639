// In a file of its own, so that the calls reach the finalizer as they were written.
#include "if_used.h"

void __call_if_used(const void *, void (*action)(void *), void *context)
{
    if (action)
        action(context);
}
