/* After any kind of long jump, locals that did not change must have their values, however many
 * registers they take, and the frame must be whole. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static volatile int one = 1;
static jmp_buf outer;
static sigjmp_buf from_handler;

/* It fills the registers that a callee has to save, and never restores them. */
__attribute__((noinline)) static void spoil_and_jump(jmp_buf to, int value)
{
    double a = one, b = one + 1, c = one + 2, d = one + 3;
    long long e = one, f = one + 1, g = one + 2, h = one + 3;
    for (int i = 0; i < 3 * one; i++) {
        srand(i);
        a += b, b += c, c += d, d += a, e *= f, f += g, g ^= h, h += e;
    }
    longjmp(to, a + b + c + d + (e + f + g + h) > 0 ? value : -1);
}

__attribute__((noinline)) static int catch_and_pass_on(int depth)
{
    jmp_buf inner;
    int length = depth + one;
    char text[length];
    memset(text, depth, length);
    double kept = depth * 0.5;
    if (!setjmp(inner))
        spoil_and_jump(inner, 1);
    EXPECT(text[depth] == depth && kept == depth * 0.5);
    if (depth == 0)
        spoil_and_jump(outer, 9);
    return catch_and_pass_on(depth - 1) + 1;
}

__attribute__((noinline)) static void jump_by_builtin(void **buffer)
{
    void *copy[5];
    memcpy(copy, buffer, sizeof copy);
    __builtin_longjmp(copy, 1);
}

__attribute__((noinline)) static void scribble(volatile char *bytes, int count)
{
    while (count--)
        bytes[count] = -1;
}

__attribute__((noinline)) static int count_builtin_jumps(int expected_count)
{
    struct {
        void *buffer[5];
        int after;
    } guarded = {.after = 7};
    volatile int arrivals = 0;
    while (arrivals < expected_count) {
        if (__builtin_setjmp(guarded.buffer)) {
            arrivals++;
            continue;
        }
        char later[1024];
        scribble(later, arrivals < 2 ? sizeof later : 0);
        jump_by_builtin(guarded.buffer);
    }
    return guarded.after == 7 ? arrivals : -1;
}

static void handle(int number)
{
    siglongjmp(from_handler, number);
}

int main(void)
{
    double a = one * 1.5, b = one * 2.5, c = one * 3.5;
    long long d = (long long)one << 40, e = one * 11, f = one * 13;
    switch (setjmp(outer)) {
    case 0: catch_and_pass_on(5);
    default: EXPECT(!"the jump brings 9");
    case 9: break;
    }
    EXPECT(a == 1.5 && b == 2.5 && c == 3.5 && d == 1LL << 40 && e == 11 && f == 13);

    EXPECT(count_builtin_jumps(100000) == 100000);

    signal(SIGUSR1, handle);
    for (volatile int round = 0; round < 2; round++)
        if (!sigsetjmp(from_handler, 1)) {
            raise(SIGUSR1);
            EXPECT(!"the signal is unblocked again");
        }
    EXPECT(a + b + c == 7.5 && d + e + f == (1LL << 40) + 24);
    puts("ok");
    return 0;
}
