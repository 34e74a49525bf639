/* The device's string routines, beside plain loops, at every small size and next to pages that
 * cannot be read. */
#include <sys/mman.h>

#include "check.h"

enum { ROUNDS = 3000, SIZE = 65536 };

static uint64_t seed = 1;

static unsigned char *fenced_area(void)
{
    char *area = map_private(3 * SIZE);
    OK(mprotect(area, SIZE, PROT_NONE));
    OK(mprotect(area + 2 * SIZE, SIZE, PROT_NONE));
    return (unsigned char *)area + SIZE;
}

static size_t some_size(int round)
{
    return round % 50 ? (size_t)round % 300 : next_random(&seed) % 9000;
}

/* Touching either fence, near one, or across a page boundary. */
static unsigned char *some_place(unsigned char *area, size_t size)
{
    size_t slack = next_random(&seed) % 2 ? 0 : next_random(&seed) % 140;
    switch (next_random(&seed) % 3) {
    case 0: return area + slack;
    case 1: return area + SIZE - size - slack;
    default: return area + 4096 - slack;
    }
}

static void fill_without_zeros(volatile unsigned char *bytes, size_t size)
{
    for (size_t i = 0, first = next_random(&seed); i < size; i++)
        bytes[i] = 2 + ((first + i * 37) & 0xff) * 253 / 256;
}

static int sign(int value)
{
    return (value > 0) - (value < 0);
}

CHECK(searching)
{
    unsigned char *area = fenced_area();
    for (int round = 0; round < ROUNDS; round++) {
        size_t size = some_size(round), at = next_random(&seed) % (size + 1);
        char *text = (char *)some_place(area, size + 1);
        fill_without_zeros((unsigned char *)text, size);
        text[size] = 0;
        EQUAL(strlen(text), size);
        TRUE(!memchr(text, 1, size + 1) && strchrnul(text, 1) == text + size);
        TRUE(!memchr(text, 0, size) && memchr(text, 0, PTRDIFF_MAX) == text + size);
        text[at] = at < size;
        TRUE(strchr(text, at < size ? 0x101 : 0) == text + at);
        TRUE(memchr(text, text[at] - 256, size + 1) == text + at);
    }
}

CHECK(comparing)
{
    unsigned char *areas[] = {fenced_area(), fenced_area()};
    for (int round = 0; round < ROUNDS; round++) {
        size_t size = some_size(round), at = next_random(&seed) % (size + 1);
        unsigned char *a = some_place(areas[0], size + 1), *b = some_place(areas[1], size + 1);
        fill_without_zeros(a, size);
        a[size] = 0;
        memcpy(b, a, size + 1);
        EQUAL(strcmp((char *)a, (char *)b), 0);
        EQUAL(sign(memcmp(a, b, size + 1)), 0);
        b[at] = at < size ? next_random(&seed) : 0;
        EQUAL(sign(strcmp((char *)a, (char *)b)), sign(a[at] - b[at]));
        EQUAL(sign(memcmp(a, b, size + 1)), sign(a[at] - b[at]));
        EQUAL(sign(memcmp(a, b, at)), 0);
    }
}

CHECK(copying_and_filling)
{
    enum { MARGIN = 300 };
    static volatile unsigned char before[SIZE];
    unsigned char *area = fenced_area();
    for (int round = 0; round < ROUNDS / 2; round++) {
        size_t size = some_size(round), extent = size + MARGIN;
        size_t to = next_random(&seed) % (MARGIN + 1), from = next_random(&seed) % (MARGIN + 1);
        unsigned char *bytes = some_place(area, extent);
        fill_without_zeros(bytes, extent);
        for (size_t i = 0; i < extent; i++)
            before[i] = bytes[i];
        bool is_filled = round % 7 < 2;
        if (is_filled)
            memset(bytes + to, round, size);
        else
            memmove(bytes + to, bytes + from, size);
        size_t wrong = 0;
        for (size_t i = 0; i < extent; i++) {
            size_t source = i - to < size ? i - to + from : i;
            wrong += bytes[i] != (is_filled && i - to < size ? round & 0xff : before[source]);
        }
        EQUAL(wrong, 0);
    }
}
