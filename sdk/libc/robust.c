/* Tells the kernel where a thread lists the process-shared mutexes that it holds. */
#include "pthread_impl.h"

/* Until the device says otherwise, where a 64-bit kernel looks and a 32-bit one does not. */
int __robust_pending_word = 3;

long __register_robust_list(long head)
{
    int word = __pexe_set_robust_list((void *)head, __pthread_self()->robust_list.off);
    if (word > 0)
        __robust_pending_word = word - 1;
    return word;
}
