/* The value of stack canaries. It is linked only into a program that uses -fstack-protector. */
#include <stdint.h>
#include <string.h>

uintptr_t __stack_chk_guard;

void __init_ssp(void *entropy)
{
    memcpy(&__stack_chk_guard, entropy, sizeof __stack_chk_guard);
    /* A zero byte stops string functions from reading or rewriting a canary. It is the second, so
     * that a terminator one past the end of an array is still detected. */
    __stack_chk_guard &= ~(uintptr_t)0xff00;
}
