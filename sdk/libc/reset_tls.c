#include <string.h>

#include "pthread_impl.h"
#include "start.h"
#include "tls.h"

/* The thread of a SIGEV_THREAD timer calls this after each notification, to appear new. */
void __reset_tls(void)
{
    __run_thread_destructors();
    unsigned char *block = (unsigned char *)__pthread_self() - __pexe_tls.size;
    memset(block, 0, __pexe_tls.size);
    memcpy(block, __pexe_tls.image, __pexe_tls.image_size);
}
