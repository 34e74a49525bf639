/* Division by zero must raise SIGFPE at the widths that no CPU divides, and in a vector. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

typedef int ints __attribute__((vector_size(16)));

static sigjmp_buf recovery;
static void recover(int number)
{
    siglongjmp(recovery, number);
}

#define EXPECT_SIGNAL(type, operator, ...)                                                         \
    do {                                                                                           \
        static volatile type value, zero;                                                          \
        value = (type)__VA_ARGS__;                                                                 \
        if (sigsetjmp(recovery, 1) == 0) {                                                         \
            value = value operator zero;                                                           \
            EXPECT(!"a signal from " #type #operator);                                             \
        }                                                                                          \
    } while (0)

int main(void)
{
    signal(SIGFPE, recover);
    EXPECT_SIGNAL(_BitInt(5), /, 3);
    EXPECT_SIGNAL(unsigned _BitInt(40), %, 3);
    EXPECT_SIGNAL(__int128, /, 0);
    EXPECT_SIGNAL(__int128, %, 1 << 100);
    EXPECT_SIGNAL(unsigned __int128, /, 1 << 100);
    EXPECT_SIGNAL(_BitInt(300), /, 1 << 200);
    EXPECT_SIGNAL(unsigned _BitInt(300), %, 0);
    EXPECT_SIGNAL(ints, /, {1, 2, 3, 4});
    puts("ok");
    return 0;
}
