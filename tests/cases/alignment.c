/* Functions and objects of every storage class must be aligned as they ask, and the address of any
 * function must leave two bits for tags. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static int is_aligned(const volatile void *address, uintptr_t alignment)
{
    volatile uintptr_t hidden = (uintptr_t)address;
    return hidden % alignment == 0;
}

__attribute__((aligned(256))) static int on_256(void)
{
    return 1;
}
__attribute__((aligned(4096))) static int on_4096(void)
{
    return 2;
}
__attribute__((minsize, cold)) static void tiny(void)
{
}
__attribute__((minsize, cold)) static int small(void)
{
    return 0;
}
__attribute__((minsize, cold)) static int short_one(int n)
{
    return n;
}

static _Alignas(1 << 17) char past_any_page = 1;
static _Thread_local _Alignas(8192) char own;
static volatile int one = 1;

__attribute__((noinline)) static int check_frame(int a, int b, int c, int d, int e, int f, int g,
                                                 int h, int last)
{
    _Alignas(16384) char fixed[3];
    _Alignas(2048) char varying[one + 4];
    void *grown = __builtin_alloca_with_align(one, 8 * 512);
    EXPECT(is_aligned(fixed, 16384) && is_aligned(varying, 2048) && is_aligned(grown, 512));
    EXPECT(is_aligned(__builtin_alloca(one), 16));
    EXPECT((char *)__builtin_stack_address() <= (char *)grown);
    return a + b + c + d + e + f + g + h + last;
}

int main(void)
{
    EXPECT(is_aligned(on_256, 256) && is_aligned(on_4096, 4096));
    EXPECT(is_aligned(tiny, 4) && is_aligned(small, 4) && is_aligned(short_one, 4));
    EXPECT(is_aligned(&past_any_page, 1 << 17) && is_aligned(&own, 8192));
    EXPECT(check_frame(one, one, one, one, one, one, one, one, 2 * one) == 10);
    puts("ok");
    return 0;
}
