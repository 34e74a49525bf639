/* Variables of types that the finalizer's passes take apart. Each is used after the stop. */
#include "stop.h"

#define APART __attribute__((noinline)) static

struct pair {
    int first, second;
};

struct large {
    int items[6];
    const char *name;
};

static volatile int source = 5, other_source = 6;
static volatile __int128 wide_source = ((__int128)7 << 64) + 9;
static volatile _Float16 half_source = 1.5;
static volatile _BitInt(24) odd_source = -5000;
static const struct large *volatile large_source;

APART struct pair make_pair(void)
{
    return (struct pair){source, source * 2};
}

APART void take_pair(struct pair given)
{
    struct pair made = make_pair();
    stop();
    sink = given.first;
    sink = given.second;
    sink = made.first;
    sink = made.second;
}

APART void take_wide(__int128 wide)
{
    stop();
    wide_source = wide;
}

APART void take_narrow(_Float16 half, _BitInt(24) odd)
{
    stop();
    half_source = half;
    odd_source = odd;
}

APART void take_copy(struct large copy)
{
    copy.items[source] = 60;
    stop();
    sink = copy.items[source - 1] + copy.name[0];
}

/* Neither local has an instruction of its own in the pexe. */
APART void take_terms(const struct large *large)
{
    int a = source, b = other_source;
    __attribute__((unused)) int product = a * b + 1;
    const int *third = &large->items[2];
    stop();
    sink = a;
    sink = b;
    sink = *third;
    large_source = large;
}

int main(void)
{
    take_pair((struct pair){source + 1, source + 2});
    take_wide(wide_source);
    take_narrow(half_source, odd_source);
    struct large large = {{source, 2, 3, 4, 5, 6}, "large"};
    take_copy(large);
    take_terms(&large);
    large_source = 0;
    return large.items[5] != 6;
}
