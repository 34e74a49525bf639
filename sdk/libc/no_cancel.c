/* Cancellation points in a program without pthread_cancel. They inline to nothing. */
#include "syscall.h"

weak volatile int *__cancellation_flag(void)
{
    return 0;
}

weak long __cancel_if_interrupted(long result)
{
    return result;
}

weak long __cancel_if_requested(void)
{
    return 0;
}
