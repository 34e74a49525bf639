/* Whether the program can make a thread, which is known once it is linked. */
#pragma once

#include <pthread.h>

#pragma weak __pthread_create
#define HAS_THREADS (__pthread_create != NULL)
