/* Pointers to variables that the optimiser removes. */
#include "stop.h"

struct pair {
    int first, second;
};

static volatile int source = 5, middle = 15, end = 25;

static int read_one(const int *p)
{
    stop();
    return *p;
}

static void pick(const int *items)
{
    sink = read_one(items + 1);
    sink = items[0];
    sink = items[2];
}

static void swap(struct pair *pair)
{
    *pair = (struct pair){pair->second, pair->first};
    stop();
    sink = pair->first;
    sink = pair->second;
}

static void wander(const int *moving, const int *other)
{
    sink = *moving;
    moving = other;
    stop();
    sink = *moving;
}

int main(void)
{
    int x = source * 3;
    sink = read_one(&x);

    int items[] = {source, middle, end};
    pick(items);

    struct pair pair = {source, source + 1};
    const int *inner = &pair.second;
    swap(&pair);
    sink = *inner;

    int y = source + 2;
    wander(&x, &y);

    int total = source;
    add_to(&total, source + 1);
    return total != 11;
}
