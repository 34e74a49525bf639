/* qsort orders elements of any size and keeps equal ones in order, even without free memory. */
#define _GNU_SOURCE
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COUNT = 255, MAX_SIZE = 12 };

static unsigned char elements[MAX_COUNT * MAX_SIZE];

static int compare_keys(const void *left, const void *right)
{
    assert((size_t)((const unsigned char *)left - elements) < sizeof elements);
    assert((size_t)((const unsigned char *)right - elements) < sizeof elements);
    return *(const unsigned char *)left - *(const unsigned char *)right;
}

static int compare_with_sign(const void *left, const void *right, void *sign)
{
    return compare_keys(left, right) * *(int *)sign;
}

/* An element is a key, then its first position in every other byte. */
static void check_sort(size_t count, size_t size, int sign)
{
    unsigned char keys[MAX_COUNT];
    for (size_t i = 0; i < count; i++) {
        memset(&elements[i * size], (int)i, size);
        elements[i * size] = keys[i] = (unsigned char)(random() % 20);
    }
    if (sign > 0)
        qsort(elements, count, size, compare_keys);
    else
        qsort_r(elements, count, size, compare_with_sign, &sign);

    char is_seen[MAX_COUNT] = {0};
    for (unsigned char *element = elements; element < elements + count * size; element += size) {
        assert(element[0] == keys[element[1]] && element[size - 1] == element[1]
               && !is_seen[element[1]]++);
        if (element > elements) {
            int order = compare_with_sign(element - size, element, &sign);
            assert(order < 0 || (order == 0 && (element - size)[1] < element[1]));
        }
    }
}

int main(void)
{
    for (size_t size = 2; size <= MAX_SIZE; size++) {
        for (size_t count = 0; count <= MAX_COUNT; count += 1 + count / 8)
            check_sort(count, size, count % 3 ? 1 : -1);
    }

    static void *volatile block;
    for (size_t size = 1 << 30; size >= 1 << 16; size /= 2) {
        while ((block = malloc(size))) {
        }
    }
    for (size_t size = sizeof elements; size > 1024; size -= 16) {
        while ((block = malloc(size))) {
        }
    }
    for (size_t count = MAX_COUNT; count > MAX_COUNT / 2; count--)
        check_sort(count, MAX_SIZE, count % 2 ? 1 : -1);
    puts("ok");
}
